"""The pairs that are judged, and their features."""
