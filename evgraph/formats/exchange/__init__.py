"""The formats in which documents come and go."""
