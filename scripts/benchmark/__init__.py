"""Time, peak memory and requests of every command, method and file format, on generated data."""
