"""Finds files, and turns scripts and notebooks into Python with true positions."""
