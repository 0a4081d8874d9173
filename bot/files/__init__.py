"""Readers of exports, lineups and corpora, and the writer of output files."""
