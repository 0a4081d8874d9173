"""The names that are used of spotipy, imported without redis.

spotipy imports redis, a third of its import time, for the exception class of a token cache that
the bot does not use. A placeholder stands in for redis during that import only.
"""

import sys
from types import ModuleType

_placeholder = ModuleType("redis")
vars(_placeholder)["RedisError"] = type("RedisError", (Exception,), {})
sys.modules.setdefault("redis", _placeholder)
try:
    from spotipy import MemoryCacheHandler, Spotify, SpotifyOauthError, SpotifyPKCE
finally:
    if sys.modules["redis"] is _placeholder:
        del sys.modules["redis"]

__all__ = ["MemoryCacheHandler", "Spotify", "SpotifyOauthError", "SpotifyPKCE"]
