"""Frameworks that run the stages of a pipeline."""
