"""What the standard library does with data and results: files, output and concurrency."""
