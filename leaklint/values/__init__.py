"""Abstract values, the heap that holds their state, and the machine that operates on them."""
