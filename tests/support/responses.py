from dataclasses import dataclass, field


@dataclass
class Response(Exception):
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def create_error_response(status, message="Refused"):
    return Response(status, {"error": {"status": status, "message": message}})


def create_quota_response(seconds=86400):
    body = {"error": {"status": 429, "reason": "QUOTA_EXCEEDED"}}
    return Response(429, body, {"Retry-After": seconds})
