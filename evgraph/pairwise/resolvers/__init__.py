"""The trained classifiers: from mentions to the confidences of their pairs."""
