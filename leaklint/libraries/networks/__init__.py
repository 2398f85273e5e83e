"""Neural networks: their data sets, training loops and trainers."""
