"""Whole jobs: loading and training models, corpus runs and their workers, and tables."""
