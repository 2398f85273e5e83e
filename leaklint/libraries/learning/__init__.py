"""Estimators, splitters, metrics and searches."""
