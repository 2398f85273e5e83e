"""Checking code while it is being written."""
