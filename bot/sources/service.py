"""The base class of the sources: validated requests, cached lookups and failure handling."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from bot.clock import HALF_YEAR, WEEK, Clock
from bot.config import Config
from bot.errors import RateLimitError, RequestRejectedError, ServiceUnavailableError, TransientError
from bot.store.cache import Cache

if TYPE_CHECKING:
    from requests import Response

    from bot.http import RateLimitedSession

# A source is suspended for the run after this many consecutive failed lookups. A rejection (4xx)
# costs no retries and usually concerns one item, so its limit is higher.
MAX_FAILURE_COUNT, MAX_REJECTION_COUNT = 3, 10
# One failure that takes this long is a timeout, which is too slow to repeat for every item.
MAX_FAILURE_SECONDS = 30

type BatchFetcher = Callable[[Sequence[str]], Mapping[str, Any]]


class SourceDependencies(NamedTuple):
    config: Config
    cache: Cache
    clock: Clock
    warn: Callable[[str], None]
    report_progress: Callable[[str, int, int], None]


class Service:
    name: ClassVar[str]
    switch_key: ClassVar[str]  # the config key under [sources]
    url_key: ClassVar[str]  # the config key under [services]
    data_description: ClassVar[str]
    interval_seconds: ClassVar[float]
    burst_size: ClassVar[int] = 1

    def __init__(self, dependencies: SourceDependencies) -> None:
        self._config, self._cache, self._clock, self._warn, self._report_progress = dependencies
        self.enabled: bool = getattr(self._config.sources, self.switch_key)
        self.failure = ""  # the message of the run's first failed lookup
        self._consecutive_failure_count = 0
        self._is_suspended = False

    @property
    def is_available(self) -> bool:
        """Whether a lookup that misses the cache would send a request."""
        return self.enabled and not self._is_suspended

    def close(self) -> None:
        if "_session" in vars(self):
            self._session.close()

    def check_health(self) -> str:
        """Probe the service. Return the error message, or "" if it works."""
        try:
            self._send_probe()
        except (TransientError, RequestRejectedError) as error:
            return str(error)
        return ""

    def _send_probe(self) -> None:
        """Send the kinds of request that a run sends, bypassing the cache."""
        raise NotImplementedError

    @cached_property
    def _session(self) -> RateLimitedSession:
        from bot.http import RateLimitedSession  # a run served from the cache needs no `requests`

        return RateLimitedSession(
            self.name, self._clock, self._config.services, self.interval_seconds, self.burst_size
        )

    def _send_request(self, path: str, body: object = None, **params: object) -> Response:
        """GET `path` with the query `params`, or POST `body` to it as JSON."""
        url = getattr(self._config.services, self.url_key) + path
        method = "GET" if body is None else "POST"
        return self._session.request(method, url, params=params, json=body)

    def _decode_response[T](self, response: Response, schema: type[T]) -> T:
        """Return the JSON body of a 200 response, validated against `schema`."""
        import msgspec

        if (status := response.status_code) != 200:
            raise RequestRejectedError(f"{self.name} rejected a request (HTTP {status}).", status)
        try:
            return msgspec.json.decode(response.content, type=schema, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ServiceUnavailableError(
                f"The response of {self.name} was not in the expected shape ({error})."
            ) from None

    def _request_json[T](
        self, schema: type[T], path: str, body: object = None, **params: object
    ) -> T:
        return self._decode_response(self._send_request(path, body, **params), schema)

    def _request_optional_json[T](self, schema: type[T], path: str, **params: object) -> T | None:
        """Like `_request_json`, for an endpoint that reports a miss as 404."""
        response = self._send_request(path, None, **params)
        return None if response.status_code == 404 else self._decode_response(response, schema)

    def _look_up(
        self,
        dataset: str,
        keys: Iterable[str],
        fetch_batch: BatchFetcher,
        *,
        batch_size: int = 1,
        lifetime: float = HALF_YEAR,
        miss_lifetime: float = WEEK,
        max_fetch_count: int | None = None,
    ) -> dict[str, Any]:
        """Return the non-empty value of each of `keys`, from the cache or from `fetch_batch`.

        Values are cached under `dataset` for `lifetime` seconds, and misses for `miss_lifetime`.
        A failed batch is skipped and not cached. At most `max_fetch_count` keys are fetched.
        """
        if not self.enabled:
            return {}
        namespace, unique_keys = f"{self.name} {dataset}", list(dict.fromkeys(keys))
        values = self._cache.get_many(namespace, unique_keys)
        missing_keys = [key for key in unique_keys if key not in values and self.is_available]
        if max_fetch_count is not None and len(missing_keys) > max_fetch_count:
            self._warn(
                f"Reached this run's limit of lookups at {self.name}, so some songs lack "
                f"{self.data_description}. The next run continues."
            )
            del missing_keys[max_fetch_count:]

        label = f"Reading {self.data_description} from {self.name}"
        for index, batch in enumerate(batched(missing_keys, batch_size, strict=False)):
            self._report_progress(label, index * batch_size, len(missing_keys))
            if (fetched := self._try_fetch(fetch_batch, batch)) is not None:
                hits = {key: fetched[key] for key in batch if fetched.get(key)}
                misses = {key: None for key in batch if key not in hits}
                self._cache.put_many(namespace, hits, lifetime)
                self._cache.put_many(namespace, misses, miss_lifetime)
                values |= hits
            if self._is_suspended:
                break
        if missing_keys:
            self._report_progress(label, len(missing_keys), len(missing_keys))
        return {key: values[key] for key in unique_keys if values.get(key)}

    def _look_up_list(
        self, dataset: str, key: str, fetch_list: Callable[[], list[Any]], lifetime: float
    ) -> list[Any]:
        """`_look_up` for one `key` whose value is a list. A miss or a failure gives []."""
        values = self._look_up(dataset, [key], lambda _: {key: fetch_list()}, lifetime=lifetime)
        return list(values.get(key, ()))

    def _try_fetch(
        self, fetch_batch: BatchFetcher, keys: Sequence[str]
    ) -> Mapping[str, Any] | None:
        """Return `fetch_batch(keys)`, or None after recording a failure of the service."""
        start_time = self._clock.now()
        try:
            values = fetch_batch(keys)
        except (TransientError, RequestRejectedError) as error:
            self._consecutive_failure_count += 1
            limit = MAX_FAILURE_COUNT if isinstance(error, TransientError) else MAX_REJECTION_COUNT
            self._is_suspended = (
                isinstance(error, RateLimitError)
                or self._consecutive_failure_count >= limit
                or self._clock.now() - start_time >= MAX_FAILURE_SECONDS
            )
            if not self.failure:
                self.failure = str(error)
                self._warn(f"{error} Some {self.data_description} will be missing from this run.")
            return None
        self._consecutive_failure_count = 0
        return values
