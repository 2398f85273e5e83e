"""What estimators, splitters, metrics and searches do."""
