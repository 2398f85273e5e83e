"""The state of a program being interpreted: its values, its heap and where it is."""
