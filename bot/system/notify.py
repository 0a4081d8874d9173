"""Notifications through Apprise. The URLs are secrets, so errors identify them by number."""

import logging
from collections.abc import Sequence


def send_notification(urls: Sequence[str], title: str, body: str) -> list[int]:
    """Send to each of `urls`, and return the 1-based numbers of those that failed."""
    import apprise

    logging.getLogger("apprise").disabled = True
    failed_numbers = []
    for number, url in enumerate(urls, 1):
        sender = apprise.Apprise()
        is_valid = sender.add(url)
        if is_valid and "overflow=" not in url:
            # By default, a digest over a service's length limit would be rejected.
            sender[0].overflow_mode = apprise.OverflowMode.SPLIT
        # Declared as text, so that Apprise escapes it for services that render HTML.
        if not (is_valid and sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT)):
            failed_numbers.append(number)
    return failed_numbers
