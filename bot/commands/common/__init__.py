"""Wiring that several commands share."""
