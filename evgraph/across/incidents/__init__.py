"""Incidents: an event with its parts, casualties and aftermath, and the cells of its row."""
