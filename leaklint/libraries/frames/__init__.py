"""What pandas, NumPy and their kin do to rows and columns."""
