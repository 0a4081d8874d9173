"""Results as terminal text, JSON and HTML. Titles and names stay text in all three."""
