"""Files, output and concurrency, in the standard library and beside it."""
