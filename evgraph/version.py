"""The version, which the build reads from here. An editable install's metadata goes stale."""

__version__ = "0.2.0"
