"""A Prefect server that prints its port, and stops when its standard input closes.

So it never outlives the command that started it, even one that is killed.
Usage: python -m eigenrank.server.process HOST PORT LOCK_FILE [SPEC...], whose reports it serves too.
"""

import gc
import os
import socket
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock


def main(host: str, port: str, lock_file: str, *specs: str) -> None:
    try:
        listener = socket.create_server(
            (host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        sys.exit(f"{host}, port {port} cannot be used: {error.strerror}.")
    print(listener.getsockname()[1], flush=True)
    server = None

    def stop_when_orphaned() -> None:
        # Not sys.stdin, whose lock would be held when the interpreter shuts down.
        os.read(0, 1)
        if server is None:
            os._exit(0)
        server.should_exit = True

    threading.Thread(target=stop_when_orphaned, daemon=True).start()
    # What the server builds as it starts stays in use, and searching it for garbage takes seconds.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    # Two servers that start together would both migrate Prefect's database.
    starting = FileLock(lock_file, thread_local=False)
    starting.acquire()
    app = _with_reports(create_app(final=True), specs) if specs else create_app(final=True)
    config = uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=5)
    server = running = uvicorn.Server(config)
    gc.freeze()
    gc.enable()

    def release_when_started() -> None:
        while not running.started:
            time.sleep(0.1)
        starting.release()

    threading.Thread(target=release_when_started, daemon=True).start()
    running.run([listener])


def _with_reports(prefect: Any, specs: Sequence[str]) -> Any:
    from prefect.settings import get_current_settings

    from eigenrank.server.report_app import report_app

    password = get_current_settings().server.api.auth_string
    reports = report_app([Path(each) for each in specs], password.get_secret_value() if password else None)

    async def app(scope: Any, receive: Any, send: Any) -> None:
        await (reports if f"{scope.get('path')}/".startswith("/reports/") else prefect)(scope, receive, send)

    return app


if __name__ == "__main__":
    main(*sys.argv[1:])
