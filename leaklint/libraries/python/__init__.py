"""What Python's own values and builtins do."""
