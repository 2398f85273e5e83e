"""Tables, arrays, signals and their sources."""
