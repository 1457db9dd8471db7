"""Send messages through Apprise. A channel's URL never appears in an error, a log or a file."""

import logging
import os
import re
from dataclasses import dataclass, field
from typing import Any

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.notify import Notify
from eigenrank.tasks.notification.notices import Message

_SEND_SECONDS = 30


@dataclass(frozen=True)
class Channel:
    """One destination of messages, from one Apprise URL.

    Its `key` is made from nothing secret, so it stays the same when a password is corrected.
    """

    name: str
    key: str
    service: Any = field(repr=False)

    def send(self, message: Message) -> bool:
        """Send the message, and return whether the channel took it."""
        from apprise import Apprise, NotifyFormat

        if self.service is None:
            return False
        sent = Apprise(self.service).notify(
            message.body, message.title, message.tone, body_format=NotifyFormat.TEXT, timeout=_SEND_SECONDS
        )
        return bool(sent)

    def failure(self, notify: Notify) -> str:
        """What to tell the operator when this channel has not taken a message."""
        if self.service is None:
            return (
                f"notify: {self.name} is not a URL that Apprise knows. Write one like "
                "mailtos://user:password@host?to=address, or json://host/path for a webhook."
            )
        return (
            f"notify: {self.name} did not take the message. "
            f'To see why, run: apprise -vv -b test "${notify.url_env}"'
        )


def urls_of(notify: Notify) -> list[str]:
    """The URLs in the spec's environment variable, which spaces or commas separate."""
    if not (written := os.environ.get(notify.url_env, "").strip()):
        raise EigenrankError(
            f"notify: the environment variable {notify.url_env} is not set. Set it to one or more Apprise "
            "URLs, such as mailtos://user:password@host?to=address."
        )
    return re.split(r"[\s,]+(?=\w+://)", written)


def channels_of(notify: Notify) -> list[Channel]:
    """A channel for each URL. Its `service` is None if Apprise does not know the URL."""
    urls = urls_of(notify)
    # Imported here, since loading Apprise takes a second that a run with no news need not spend.
    from apprise import Apprise, AppriseAsset, OverflowMode

    # Apprise's log is silenced, because it quotes URLs and servers' answers.
    log = logging.getLogger("apprise")
    log.propagate, log.handlers = False, [logging.NullHandler()]
    channels = []
    for number, url in enumerate(urls, 1):
        name, asset = (
            f"URL {number} in {notify.url_env}",
            AppriseAsset(app_id="eigenrank", app_desc="eigenrank"),
        )
        service: Any = Apprise.instantiate(url, asset)
        if service is not None:
            name += f" ({service.service_name})"
            # A channel would refuse too long a message, at every later run too.
            if service.overflow_mode == OverflowMode.UPSTREAM:
                service.overflow_mode = OverflowMode.TRUNCATE
        channels.append(Channel(name, fingerprint(name), service))
    return channels
