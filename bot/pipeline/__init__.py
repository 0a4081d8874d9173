"""The steps from candidates to picks. Nothing here writes to Spotify or the ledger."""
