"""Rows, columns, and a record of what happened to them."""
