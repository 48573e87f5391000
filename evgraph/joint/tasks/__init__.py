"""What the graph decides about each candidate: a file a task."""
