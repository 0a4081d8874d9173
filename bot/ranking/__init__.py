"""Scores candidates for a taste. Nothing in this package reads a file or the network."""
