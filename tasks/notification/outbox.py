"""What people have been told, and what they have yet to be told.

It is a small file beside the warehouse, since writing to the warehouse copies it, and may be what has failed.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from eigenrank.messages.errors import EigenrankError
from eigenrank.reports.page import file_name
from eigenrank.schemas.runs import utc_now
from eigenrank.spec.job import Job
from eigenrank.spec.notify import Notify
from eigenrank.tasks.notification.channels import Channel, channels_of, urls_of
from eigenrank.tasks.notification.notices import KINDS, Notice, compose, texts_of
from eigenrank.warehouse.files import replacing, share_like

_MOST_WAITING = 1_000


class Memory(BaseModel):
    """What the outbox keeps between runs.

    Attributes:
        waiting: The notices that some channel has not taken.
        standing: By kind and subject, when each condition that still holds was last told.
        sent_at: The times of the last hour's messages.
        told_until: For each unit of a monitor, the time in microseconds up to which alarms were told.
    """

    waiting: list[Notice] = Field(default_factory=list)
    standing: dict[str, dict[str, datetime]] = Field(default_factory=dict)
    sent_at: list[datetime] = Field(default_factory=list)
    told_until: dict[str, int] = Field(default_factory=dict)


class Outbox:
    """One spec's notices, with a record of what has been sent.

    A single event is `add`ed once. A lasting condition is reported when it `begins` and when it `ends`.
    """

    def __init__(self, spec: Job, notify: Notify) -> None:
        self.spec, self.notify, self.text = spec, notify, texts_of(spec)
        self.memory, self._opened_at = Memory(), utc_now()
        # A file that could not be locked or read is not written over. This run's news is sent all the same.
        self.is_ours = False

    @property
    def path(self) -> Path:
        warehouse = self.spec.warehouse
        return warehouse.with_name(f"{warehouse.stem}_notices_{file_name(self.spec.name)}.json")

    def add(self, notice: Notice) -> None:
        """Queue the notice, if the spec asks for its kind."""
        if set(KINDS[notice.kind].events) & set(self.notify.events):
            notice.time = self._opened_at
            self.memory.waiting = [*self.memory.waiting, notice][-_MOST_WAITING:]

    def standing(self, kind: str) -> dict[str, datetime]:
        """The conditions of this kind that still hold, each with when it was last reported."""
        return self.memory.standing.setdefault(kind, {})

    def begins(self, kind: str, subject: str, again_after: timedelta = timedelta.max) -> bool:
        """Note that a condition holds. Returns whether to report it: it is new, or a reminder is due."""
        told_at = self.standing(kind).get(subject)
        if is_news := told_at is None or utc_now() - told_at > again_after:
            self.standing(kind)[subject] = utc_now()
        return is_news

    def ends(self, kind: str, subject: str) -> bool:
        """Note that a condition does not hold. Returns whether it did until now."""
        return self.standing(kind).pop(subject, None) is not None

    def send(self) -> list[str]:
        """Send each channel one message with the notices that it has not had. Returns any problems."""
        memory = self.memory
        memory.sent_at = [each for each in memory.sent_at if abs(utc_now() - each) < timedelta(hours=1)]
        # Only a monitor runs often enough to flood anyone, or to be sure of a next run soon.
        left = self.notify.most_per_hour - len(memory.sent_at) if self.spec.kind == "monitor" else None
        try:
            urls_of(self.notify)
        except EigenrankError as error:
            return [str(error)]
        if not memory.waiting or (left is not None and left <= 0):
            return []
        footnote = self.text("last_this_hour", count=self.notify.most_per_hour) if left == 1 else ""
        channels = channels_of(self.notify)
        # A run that is killed while a channel keeps it waiting loses nothing.
        self.save()
        with ThreadPoolExecutor() as pool:
            outcomes = list(pool.map(lambda each: self._send_to(each, footnote), channels))
        if any(outcomes):
            memory.sent_at.append(utc_now())
        keys = {each.key for each in channels}
        memory.waiting = [each for each in memory.waiting if not keys <= each.delivered]
        return [
            f"{channel.failure(self.notify)}\nThe message is kept, and goes out with the next run."
            for channel, outcome in zip(channels, outcomes, strict=True)
            if outcome is False
        ]

    def _send_to(self, channel: Channel, footnote: str) -> bool | None:
        """Send one channel its waiting notices. Returns whether it took them, or None if there were none."""
        if not (lacking := [each for each in self.memory.waiting if channel.key not in each.delivered]):
            return None
        if is_taken := channel.send(compose(lacking, self.spec, footnote)):
            for notice in lacking:
                notice.delivered.add(channel.key)
        return is_taken

    def save(self) -> None:
        """Write the outbox's file. Nothing is raised, since a full disk must not stop the news of it."""
        if not self.is_ours:
            return
        with suppress(EigenrankError), replacing(self.path) as pending:
            pending.touch(0o600)
            pending.write_text(self.memory.model_dump_json(), "utf-8")
            if self.spec.warehouse.exists():
                for each in (pending, self.path.with_suffix(".lock")):
                    share_like(each, self.spec.warehouse.stat())


@contextmanager
def outbox_of(spec: Job, notify: Notify) -> Iterator[Outbox]:
    """Open the spec's outbox, and save it afterwards. A lock makes other runs wait their turn."""
    outbox = Outbox(spec, notify)
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(outbox.path.with_suffix(".lock")))
            with suppress(FileNotFoundError, ValidationError):
                outbox.memory = Memory.model_validate_json(outbox.path.read_bytes())
            outbox.is_ours = True
        yield outbox
        outbox.save()
