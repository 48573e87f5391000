"""Graphs in files and in other libraries."""
