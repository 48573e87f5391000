"""From the confidences of pairs to chains."""
