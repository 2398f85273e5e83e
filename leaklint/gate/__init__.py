"""Which findings count: suppressions, baselines and changed files."""
