"""Drawings of factor graphs, and the HTML report."""
