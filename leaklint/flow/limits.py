"""Every cap on the analysis. Passing one costs precision or leaves a gap, and never drops a fact."""

STEPS = 150_000
"""Statements and operations for one entry point. What was found by then is kept."""

CALL_DEPTH = 40
"""A deeper call, like a recursive one, is not followed."""

IDLE_CALLS = 16
"""After this many calls with the same constants that touched no data, a function is not run again."""

UNROLLED_PASSES = 48
"""Of all the loops around a statement together. Beyond it, one pass stands for all the items."""

UNROLLED_NUMBERS = 4
"""A longer run of numbers is a counter."""

STEPS_TO_UNROLL = 1500
"""Once a loop has cost this much, one last pass stands for the rest of its items."""

OPTIONS = 12
"""What a variable may be after branches. With more, it is unknown."""

ITEMS = 200
"""The items of a list that are told apart. The others are joined into one."""

PARTS = 16
"""The tables stacked into one that are told apart. The others become one part that is lost."""

TERMS = 8
"""The symbols in a symbolic number. With more, it is a new symbol."""

TEXT = 2000
"""The characters of a string. A longer one is unknown, but for its end."""

NAMES = 8
"""The names that are remembered for one score or one side of a split."""
