"""What rules ask of a program's flow: facts about evaluations, slices of the graph, and verdicts."""
