"""The record of the files that were written for one spec, by which outdated ones are found.

A file is ours only while it is exactly as we wrote it. No other file is replaced or removed.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.words import Language
from eigenrank.reports.site import Section
from eigenrank.reports.writing import report_folder, save
from eigenrank.spec.job import Job
from eigenrank.warehouse.files import make_folder, share_like

LEDGER_FILE = ".written.json"
# Every page of every release has this in its styles.
_MARK_OF_OURS = b"--navy: #1f3a5f"
_BEING_REPLACED = ""


class Order(BaseModel):
    """A request for files: one report by its file's name, or a period's scorecards in some `formats`.

    A `period` of None is whichever is the latest, and a `language` of None the spec's.
    """

    model_config = ConfigDict(frozen=True)

    what: str
    folder: Path
    period: str | None
    group: str | None = None
    language: Language | None = None
    formats: tuple[str, ...] = ()

    @property
    def place(self) -> tuple[str, Path]:
        """What the order is for, and where. It replaces an earlier order for the same place."""
        return self.what, self.folder.resolve()


class Entry(BaseModel):
    """An order, the files that it gave, and the `stamp` of all that they were made from.

    It has no files while its period is not shown.
    """

    order: Order
    stamp: str
    files: list[Path]


class Record(BaseModel):
    """A ledger as it is stored.

    Attributes:
        home: The folder in which the warehouse lay, by which a project that was moved or copied is noticed.
        digests: The hash of each file as it was written.
        times: When each file was written, in nanoseconds.
        contacts: A hash of the source's mail addresses, when they were last read.
        section: The spec's part of the site's front page.
    """

    home: Path | None = None
    entries: list[Entry] = []
    digests: dict[Path, str] = {}
    times: dict[Path, int] = {}
    contacts: str = ""
    section: Section | None = None

    @classmethod
    def read(cls, path: Path) -> Record:
        """The record in a file. One that is absent or damaged is read as empty."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError, ValidationError:
            return cls()


class Ledger:
    """The files that were written for one spec. All writing and removing of them goes through it."""

    def __init__(self, spec: Job, is_writable: bool) -> None:
        self.spec, self.is_writable = spec, is_writable
        self.path, self.home = report_folder(spec) / LEDGER_FILE, spec.warehouse.parent.resolve()
        record = Record.read(self.path)
        self.is_new, self.section, self.contacts = record.home is None, record.section, record.contacts

        def moved(path: Path) -> Path | None:
            """Where a recorded path lies now. A copy of a project leaves files outside its folder alone."""
            if record.home == self.home:
                return path
            if record.home and path.is_relative_to(record.home):
                return self.home / path.relative_to(record.home)
            return None

        self.digests = {new: digest for path, digest in record.digests.items() if (new := moved(path))}
        self.times = {new: time for path, time in record.times.items() if (new := moved(path))}
        self.entries: dict[tuple[str, Path], Entry] = {}
        for each in record.entries:
            if folder := moved(each.order.folder):
                files = [new for path in each.files if (new := moved(path))]
                self._enter(each.order.model_copy(update={"folder": folder}), each.stamp, files)

    def entry_of(self, what: str, folder: Path) -> Entry | None:
        """The entry of this report, or of the scorecards, in a folder."""
        return self.entries.get((what, folder.resolve()))

    def own_files(self, entry: Entry) -> list[Path]:
        """An entry's files that nobody has changed or moved."""
        return [path for path in entry.files if self._is_ours(path)]

    def has_all_files(self, order: Order) -> bool:
        """Whether an order was filled, and nobody has changed or moved its files."""
        entry = self.entries.get(order.place)
        return bool(entry and entry.files and all(self.place_of(each).exists() for each in entry.files))

    def can_link_to(self, what: str, folder: Path, page: Path) -> bool:
        """Whether an order's page is there as we wrote it, or is about to come back with its period."""
        entry = self.entry_of(what, folder)
        return bool(entry and (not entry.files or self.place_of(page).exists()))

    def current_files(self, order: Order, stamp: str) -> list[Path]:
        """The files of this very order, if they were made from this stamp and are all untouched."""
        if not (entry := self.entries.get(order.place)) or entry.stamp != stamp:
            return []
        is_same_order = entry.order == order.model_copy(update={"folder": entry.order.folder})
        return entry.files if is_same_order and self.own_files(entry) == entry.files else []

    def is_kept_up(self, entry: Entry) -> bool:
        """Whether an entry's files are still renewed: not if their reader has moved or edited them all."""
        if entry.files:
            return bool(self.own_files(entry))
        return entry.order.folder.exists() or self._is_on_site(entry.order.folder)

    def write(self, order: Order, stamp: str, contents: Iterable[tuple[str, bytes]]) -> list[Path]:
        """Save an order's files, by their names, and remove those that it gave before and gives no more."""
        earlier = self.entries.get(order.place)
        outdated, written = self.own_files(earlier) if earlier else [], []
        if outdated:
            # If the process is killed, the next one must still know these for ours, and for outdated.
            self.digests |= dict.fromkeys(outdated, _BEING_REPLACED)
            self._enter(order, _BEING_REPLACED, outdated)
            self.store()
        try:
            for name, content in contents:
                path = self.free_place((order.folder / name).parent.resolve() / Path(name).name)
                written.append(save(path, content, self.spec))
                self.digests[path] = hashlib.sha256(content).hexdigest()
                self.times[path] = path.stat().st_mtime_ns
        except BaseException:
            if outdated or written:
                self._enter(earlier.order if earlier else order, _BEING_REPLACED, [*outdated, *written])
            raise
        self._delete(set(outdated) - set(written))
        self._enter(order, stamp, written)
        return written

    def remove(self, entry: Entry) -> None:
        """Remove an entry and its files, but for those that somebody has edited."""
        self._delete(self.own_files(entry))
        del self.entries[entry.order.place]

    def put_away(self, entry: Entry) -> None:
        """Remove an entry's files but keep its order, so that they come back if their period does."""
        self._delete(self.own_files(entry))
        self._enter(entry.order, _BEING_REPLACED, [])

    def outdate(self, entry: Entry) -> None:
        """Have an entry's files written again, though their stamp has not changed."""
        self._enter(entry.order, _BEING_REPLACED, entry.files)

    def clear(self, order: Order) -> None:
        """Remove an order's outdated files, as far as possible, after they could not be written again."""
        if entry := self.entries.get(order.place):
            with suppress(OSError):
                self.remove(entry)

    def save_shared(self, path: Path, content: bytes) -> None:
        """Save a page that several specs write to, and so is in no ledger."""
        save(self.free_place(path), content, self.spec)

    def adopt(self, order: Order, paths: Iterable[Path]) -> None:
        """Enter as outdated those of these files that an earlier release wrote."""
        if found := [each.resolve() for each in paths if self._is_earlier_work(each.resolve())]:
            self.digests |= dict.fromkeys(found, _BEING_REPLACED)
            self._enter(order, _BEING_REPLACED, found)

    def store(self) -> None:
        """Save the ledger, unless its folder may only be read."""
        if self.is_writable:
            record = Record(
                home=self.home,
                entries=list(self.entries.values()),
                digests=self.digests,
                times={path: time for path, time in self.times.items() if path in self.digests},
                contacts=self.contacts,
                section=self.section,
            )
            save(self.path, record.model_dump_json().encode(), self.spec)

    def _enter(self, order: Order, stamp: str, files: list[Path]) -> None:
        order = order.model_copy(update={"folder": order.folder.resolve()})
        self.entries[order.place] = Entry(order=order, stamp=stamp, files=list(dict.fromkeys(files)))

    def _is_on_site(self, folder: Path) -> bool:
        return report_folder(self.spec).resolve() in folder.parents

    def _is_ours(self, path: Path) -> bool:
        """Whether a file is exactly as we wrote it."""
        if path not in self.digests or not path.is_file():
            return False
        return self.digests[path] in (_BEING_REPLACED, hashlib.sha256(path.read_bytes()).hexdigest())

    def _is_earlier_work(self, path: Path) -> bool:
        """Whether a file is an earlier release's page, or the workbook beside one. Those are in no ledger."""
        page = path.with_suffix(".html")
        is_unknown = path.suffix in (".html", ".xlsx") and not {path, page} & self.digests.keys()
        return is_unknown and path.is_file() and page.is_file() and _MARK_OF_OURS in page.read_bytes()

    def free_place(self, path: Path) -> Path:
        """Where a file can be written: at this path, or as `report (2).docx` if somebody else's is there."""
        given, path = path, path.parent.resolve() / path.name
        places = (path.with_stem(f"{path.stem} ({k})") if k > 1 else path for k in count(1))
        free = (
            each for each in places if not each.exists() or self._is_ours(each) or self._is_earlier_work(each)
        )
        return given.with_name(next(free).name)

    def place_of(self, path: Path) -> Path:
        """Where a link to a file of ours must lead: `free_place`, without reading a file that is untouched.

        A site may have gigabytes of reports. Nothing is replaced or removed on this evidence.
        """
        with suppress(OSError):
            if path.stat().st_mtime_ns == self.times.get(path.resolve()):
                return path
        return self.free_place(path)

    def _delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
            del self.digests[path]
            for folder in path.parents[:2]:
                if self._is_on_site(folder):
                    with suppress(OSError):
                        folder.rmdir()


@contextmanager
def afterwards(action: Callable[[], None]) -> Iterator[None]:
    """Run an action after the block, even if the block fails. If both fail, the block's error is raised."""
    try:
        yield
    except BaseException:
        with suppress(OSError, EigenrankError):
            action()
        raise
    action()


@contextmanager
def locked(folder: Path, spec: Job) -> Iterator[None]:
    """Hold the lock of a folder of reports, after waiting for any other process that has it."""
    like = spec.warehouse.stat()
    make_folder(folder, like)
    with FileLock(lock := folder / ".lock"):
        share_like(lock, like)
        yield


@contextmanager
def ledger_of(spec: Job) -> Iterator[Ledger]:
    """The spec's ledger, which is stored afterwards. Whoever may only read the warehouse keeps none."""
    folder = report_folder(spec).absolute()
    if not os.access(next(each for each in (folder, *folder.parents) if each.exists()), os.W_OK):
        yield Ledger(spec, is_writable=False)
        return
    with locked(folder, spec):
        ledger = Ledger(spec, is_writable=True)
        with afterwards(ledger.store):
            yield ledger
