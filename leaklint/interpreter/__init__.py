"""What Python means: names, calls, classes, branches, loops and imports. It knows no library."""
