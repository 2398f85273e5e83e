"""A second run of the interpreter, made only to plan a fix. It records what is certain of each value."""
