"""Forecasters, and features of series."""
