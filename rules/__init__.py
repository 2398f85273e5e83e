"""One module a rule. Its docstring is its manual page, and its `check` asks questions of the flow."""
