"""A loopback HTTP server that routes requests to the fake services."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.support.fake_sources import answer_source
from tests.support.fake_spotify import Spotify
from tests.support.responses import Response

BASES = {
    "spotify_api": "/spotify_api/v1",
    "spotify_accounts": "/spotify_accounts",
    "reccobeats": "/reccobeats/v1",
    "deezer": "/deezer",
    "lrclib": "/lrclib/api",
    "musicbrainz": "/musicbrainz/ws/2",
    "listenbrainz": "/listenbrainz/1",
    "listenbrainz_labs": "/listenbrainz_labs",
}


@dataclass
class Request:
    method: str
    service: str
    path: str
    values: dict
    body: bytes
    headers: Message = field(repr=False)

    @property
    def query(self):
        return {name: values[0] for name, values in self.values.items()}

    @property
    def is_write(self):
        return self.service == "spotify_api" and self.method != "GET"

    def json(self):
        return json.loads(self.body)


class Server:
    """`fault` may return a Response to send instead of the result of `serve`."""

    def __init__(self, fake_data):
        self.fake_data = fake_data
        self.spotify = Spotify(fake_data)
        self.log = []
        self.messages = []
        self.fault = lambda request: None
        self.latency = 0
        self._lock = threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.create_response = self._handle_request
        self._http.fake_data = fake_data
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        self.webhook = f"json://127.0.0.1:{self.port}/hook/s3cret"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def get_requests(self, service=None, path=""):
        return [r for r in self.log if service in (None, r.service) and r.path.endswith(path)]

    def get_writes(self):
        return [request for request in self.log if request.is_write]

    def serve(self, request):
        try:
            if request.service == "hook":
                self.messages.append(request.json())
                return Response(200, {})
            if request.service == "spotify_accounts":
                return self.spotify.handle_accounts_request(request)
            if request.service == "spotify_api":
                return Response(200, self.spotify.handle_api_request(request))
            return Response(200, answer_source(self.fake_data, request))
        except Response as response:
            return response

    def _handle_request(self, request):
        threading.Event().wait(self.latency)
        with self._lock:
            self.log.append(request)
            return self.fault(request) or self.serve(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_fake_response(self):
        url = urlsplit(self.path)
        service = url.path.split("/")[1]
        path = url.path.removeprefix(BASES.get(service, "")).rstrip("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, service, path, parse_qs(url.query), body, self.headers)
        response = self.server.create_response(request)
        data = (
            response.body if isinstance(response.body, str) else json.dumps(response.body)
        ).encode()
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.fake_data.get_server_time())

    def log_message(self, *_):
        pass

    do_GET = do_PUT = do_POST = do_DELETE = send_fake_response
