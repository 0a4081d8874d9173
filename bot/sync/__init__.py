"""Keeps the ledger and the library consistent. The only package that writes to Spotify."""
