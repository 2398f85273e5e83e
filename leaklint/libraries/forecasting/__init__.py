"""Forecasters, which learn a series from its own past and are asked for a number of steps."""
