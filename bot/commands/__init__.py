"""One module per command. Commands do not import each other; shared wiring is in `common`."""
