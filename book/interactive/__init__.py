"""The chapters' figures to play with, one module a topic."""
