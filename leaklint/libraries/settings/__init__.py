"""Command lines and settings files."""
