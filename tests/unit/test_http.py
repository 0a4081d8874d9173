import socket
import threading
from contextlib import closing, suppress
from email.utils import formatdate

import pytest

from bot import http
from bot.config import ServiceSettings
from bot.errors import (
    RateLimitError,
    ServiceUnavailableError,
    UnknownOutcomeError,
    WriteNotAppliedError,
)
from bot.http import RateLimitedSession
from tests.support.responses import Response


class WritingSession(RateLimitedSession):
    def is_write(self, method):
        return method != "GET"


@pytest.fixture
def session(logged_out_cli):
    settings = ServiceSettings(pace=0, contact="robin@example.org")
    with WritingSession("Service", logged_out_cli.clock, settings, 1) as session:
        session.trust_env = False
        yield session


def respond_with(cli, *responses):
    remaining_responses = iter(responses)
    cli.server.fault = lambda request: next(remaining_responses, Response(200, {}))
    return f"{cli.server.url}/service"


def test_user_agent_contains_contact(logged_out_cli, session):
    session.get(respond_with(logged_out_cli))
    assert logged_out_cli.server.log[0].headers["User-Agent"].endswith(" ( robin@example.org )")


@pytest.mark.parametrize(
    ("status", "headers", "expected_delay"),
    [
        (429, {"Retry-After": 7}, 7),
        (503, {"Retry-After": "1.5"}, 1.5),
        (429, {"X-RateLimit-Reset-In": 9}, 9),
        (500, {"X-RateLimit-Reset-In": 9}, 0),
        (429, {"Retry-After": "soon"}, 2),
        (429, {"Retry-After": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
    ],
)
def test_read_is_retried_after_requested_delay(
    logged_out_cli, session, status, headers, expected_delay
):
    assert session.get(respond_with(logged_out_cli, Response(status, "", headers))).ok
    assert logged_out_cli.clock.slept == expected_delay


def test_retry_date_is_relative_to_server_clock(logged_out_cli, session):
    logged_out_cli.fake_data.clock_offset = -400
    retry_date = formatdate(logged_out_cli.clock.now() - 400 + 30, usegmt=True)
    session.get(respond_with(logged_out_cli, Response(503, "", {"Retry-After": retry_date})))
    assert logged_out_cli.clock.slept == 30


@pytest.mark.parametrize("status", [429, 503])
def test_long_retry_delay_raises_without_sleeping(logged_out_cli, session, status):
    with pytest.raises(RateLimitError, match="60 min"):
        session.get(respond_with(logged_out_cli, Response(status, "", {"Retry-After": 3600})))
    assert (logged_out_cli.clock.slept, len(logged_out_cli.server.log)) == (0, 1)


@pytest.mark.parametrize(
    ("status", "expected_error"), [(429, WriteNotAppliedError), (503, UnknownOutcomeError)]
)
def test_write_is_sent_once_and_classified(logged_out_cli, session, status, expected_error):
    with pytest.raises(expected_error):
        session.put(respond_with(logged_out_cli, Response(status, "", {"Retry-After": 1})))
    assert len(logged_out_cli.server.log) == 1


def test_write_to_refused_connection_is_not_applied(session):
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        with pytest.raises(WriteNotAppliedError):
            session.put(f"http://127.0.0.1:{bound_socket.getsockname()[1]}/")


@pytest.mark.parametrize(
    "prefix",
    [b"HTTP/1.1 200 OK\r\nX-Header: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"],
)
@pytest.mark.parametrize(
    ("method", "expected_error"), [("GET", ServiceUnavailableError), ("PUT", UnknownOutcomeError)]
)
def test_endless_response_ends_at_deadline(session, monkeypatch, prefix, method, expected_error):
    monkeypatch.setattr(http, "RESPONSE_DEADLINE_SECONDS", 0.2)
    stop_event = threading.Event()

    def send_slowly():
        with suppress(OSError), closing(server.accept()[0]) as connection:
            connection.sendall(prefix)
            while not stop_event.wait(0.02):
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=send_slowly, daemon=True).start()
        with pytest.raises(expected_error, match="timeout"):
            session.request(method, f"http://127.0.0.1:{server.getsockname()[1]}/")
        stop_event.set()
