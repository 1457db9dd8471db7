"""Write files beside the warehouse: whole or not at all, and with its permissions, whatever the umask."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from eigenrank.messages.errors import EigenrankError


def share_like(path: Path, warehouse: os.stat_result) -> None:
    """Give a file or folder the warehouse's permissions and group, as far as it is ours to change."""
    if os.name == "nt":
        return
    own, mode = path.stat(), warehouse.st_mode & 0o666
    if path.is_dir():
        # Whoever may read the warehouse may enter the folder, which keeps its setgid bit.
        mode |= 0o700 | (mode & 0o044) >> 2 | own.st_mode & 0o2000
    with suppress(PermissionError):
        if own.st_mode & 0o7777 != mode:
            path.chmod(mode)
        if (own.st_uid, own.st_gid) != (warehouse.st_uid, warehouse.st_gid):
            os.chown(path, warehouse.st_uid if os.geteuid() == 0 else -1, warehouse.st_gid)


def make_folder(path: Path, warehouse: os.stat_result) -> None:
    """Make a folder and any missing parents, giving the new ones the warehouse's permissions."""
    if not path.is_dir():
        make_folder(path.parent, warehouse)
        path.mkdir(exist_ok=True)
        share_like(path, warehouse)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write, which then replaces `path`. An error names `path`."""
    pending = path.with_name(f".{uuid4().hex}.tmp")
    try:
        yield pending
        pending.replace(path)
    except OSError as error:
        raise EigenrankError(
            f"{path} cannot be written: {error.strerror}. Close it if it is open, or check its permissions."
        ) from None
    finally:
        pending.unlink(missing_ok=True)
