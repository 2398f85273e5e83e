"""Find train/test leakage in Python ML scripts and notebooks, without running them."""

__version__ = "0.1.0"
