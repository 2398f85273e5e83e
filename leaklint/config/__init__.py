"""Settings: where they are read from, which rules they select, and which files their globs match."""
