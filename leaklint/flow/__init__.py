"""Rows, columns, what happened to them, and the questions that rules ask."""
