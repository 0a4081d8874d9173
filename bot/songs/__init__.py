"""Song identity, version types, edition preference and name matching. No module does I/O."""
