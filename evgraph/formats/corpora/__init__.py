"""The corpora whose formats are only read."""
