- id: leaklint
  name: leaklint
  description: Find train/test leakage in Python scripts and notebooks
  # A user's `args` replace the hook's, so the flags that must stay are part of `entry`.
  entry: leaklint --pre-commit --force-exclude
  language: python
  types_or: [python, jupyter]
  # Deleting a module or editing a settings file can cause a leak, and pre-commit names neither.
  always_run: true
  # leaklint starts its own workers, and separate batches would repeat a leak that spans files.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
