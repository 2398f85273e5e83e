- id: leaklint
  name: leaklint
  description: Find train/test leakage in Python scripts and notebooks
  # A user's `args` replace the hook's, so the flag that must stay is part of `entry`.
  entry: leaklint --force-exclude
  language: python
  types_or: [python, jupyter]
  # leaklint starts its own workers, and separate batches would repeat a leak that spans files.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
