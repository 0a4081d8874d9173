"""The loopback server that receives the redirect from Spotify's authorization page."""

import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

from bot.clock import MINUTE
from bot.errors import AuthenticationError, BotError

REDIRECT_TIMEOUT_SECONDS = 10 * MINUTE


def wait_for_redirect(
    redirect_uri: str, is_expected_redirect: Callable[[str], bool], on_ready: Callable[[], object]
) -> str:
    """Listen at `redirect_uri`, call `on_ready`, and return the first expected request path."""
    redirect_paths: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        timeout = 2  # browsers open spare connections and send nothing on them

        def do_GET(self) -> None:
            if not is_expected_redirect(self.path):
                self.send_error(404)
                return
            redirect_paths.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"You can close this tab and go back to the terminal.")

        def log_message(self, format: str, *args: object) -> None:
            """Log nothing: the URL contains the authorization code."""

    port = urlsplit(redirect_uri).port or 80
    try:
        server = HTTPServer(("127.0.0.1", port), Handler)
    except OSError:
        raise BotError(
            f"Port {port} is in use. Close the program on it, or run `bot login --no-browser`."
        ) from None
    with server:
        server.timeout = 1
        on_ready()
        deadline = time.monotonic() + REDIRECT_TIMEOUT_SECONDS
        while not redirect_paths and time.monotonic() < deadline:
            server.handle_request()
    if not redirect_paths:
        raise AuthenticationError(
            "Timed out waiting for the browser's redirect. Try `bot login --no-browser`."
        )
    return redirect_paths[0]
