"""Spotify's login and Web API. The only importer of spotipy."""

import logging

# spotipy logs tokens at DEBUG and full URLs at ERROR.
logging.getLogger("spotipy").setLevel(logging.CRITICAL)
