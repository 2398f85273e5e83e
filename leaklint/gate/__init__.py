"""What turns findings into a verdict: rule selection, suppressions, baselines and changed files."""
