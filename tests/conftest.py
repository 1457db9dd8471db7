import contextvars
import gc
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from uuid import uuid4

import pytest

# Prefect reads its settings on import. The tests must not touch the developer's own server or files.
for name in [
    name for name in os.environ if name.startswith(("PREFECT_", "EIGENRANK_SPEC", "EIGENRANK_WAIT"))
]:
    del os.environ[name]
_PREFECT_HOME = tempfile.TemporaryDirectory(prefix="eigenrank-tests-")
os.environ["PREFECT_HOME"] = _PREFECT_HOME.name
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
# Many containers set this, and then each command that a test starts would compile every library anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Each core has a test process already.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
# A busy machine takes many times as long to draw a page as an idle one.
_PATIENCE_MS = 120_000
# A test with one of these starts a program or lays out a warehouse, which takes seconds.
_COSTLY_FIXTURES = {"project", "_browser", "_postgres_port", "_server_url"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    tried = Counter()
    for item in items:
        tried[item.function] += 1
        costly = item.get_closest_marker("costly_cases")
        is_further_case = costly and tried[item.function] > costly.kwargs.get("quick", 1)
        is_costly = _COSTLY_FIXTURES & set(item.fixturenames) and not item.get_closest_marker("main_path")
        if is_further_case or is_costly:
            item.add_marker("slow")
        if "_browser" in item.fixturenames and "_server_url" not in item.fixturenames:
            item.add_marker("pages")
    # mypy takes minutes the first time, so it starts first, beside the other tests.
    items.sort(key=lambda item: item.path.name != "test_code_quality.py")
    # Or else each search for garbage would go through every library that the tests import.
    gc.freeze()


@pytest.fixture
def project(tmp_path):
    from helpers import Project

    return Project(tmp_path)


@pytest.fixture(scope="session")
def _server_url():
    from eigenrank.server.reaching import prefect_server

    from helpers import free_port

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL", "1")
        server = prefect_server(port=free_port())
        # Its settings belong to a context of their own, so that only tests that ask for it use it.
        context = contextvars.copy_context()
        reach = context.run(server.__enter__)
    yield reach()
    context.run(server.__exit__, None, None, None)


@pytest.fixture
def client(_server_url, monkeypatch):
    """A client of the one Prefect server that the tests share. Flows and subprocesses use it too."""
    from prefect.client.orchestration import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", _server_url)
    with temporary_settings({PREFECT_API_URL: _server_url}), get_client(sync_client=True) as client:
        yield client
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def _browser():
    """Not shared: Playwright keeps an event loop running, in which Prefect would turn asynchronous."""
    from playwright.sync_api import sync_playwright

    is_firefox = os.environ.get("EIGENRANK_TEST_BROWSER") == "firefox"
    programs = ("firefox-esr", "firefox") if is_firefox else ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, programs)), None)):
        pytest.skip(f"needs {programs[0]} on the PATH")
    with sync_playwright() as playwright:
        if is_firefox:
            # Playwright waits for ever for any page that comes back from the back-forward cache.
            no_cache = {"browser.sessionhistory.max_total_viewers": 0}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=no_cache
            )
        else:
            yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(_browser):
    """A browser tab that reaches only files and loopback.

    `errors` and `refused` say what went wrong in it.
    """
    from playwright.sync_api import expect

    tab = _browser.new_page(viewport={"width": 1280, "height": 900})
    tab.set_default_timeout(_PATIENCE_MS)
    expect.set_options(timeout=_PATIENCE_MS)
    tab.errors, tab.refused = [], []
    tab.on("pageerror", lambda error: tab.errors.append(error))
    tab.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (tab.refused.append(route.request.url), route.abort()),
    )
    yield tab
    tab.close()


@pytest.fixture(scope="session")
def _postgres_port():
    """A server of the tests' own, on loopback. PostgreSQL will not run as root, so root lends it a user."""
    from helpers import free_port

    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := debians[-1] if debians else shutil.which("initdb")):
        pytest.skip("needs PostgreSQL's server programs")
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="eigenrank-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text("s3cret-pass")
        run = partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        run(
            [
                initdb,
                "data",
                "--no-sync",
                "-E",
                "UTF8",
                "--no-locale",
                "-U",
                "admin",
                "--pwfile=password",
                "-A",
                "md5",
            ]
        )
        control, port = [Path(initdb).with_name("pg_ctl"), "-D", "data"], free_port()
        run([*control, "start", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"])
        yield port
        run([*control, "stop", "-m", "immediate"])


@pytest.fixture
def postgres(_postgres_port, monkeypatch):
    """A connection to an empty database, whose URL is in BI_URL."""
    import psycopg

    server, name = f"postgresql://admin:s3cret-pass@127.0.0.1:{_postgres_port}", f"test_{uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("BI_URL", f"{server}/{name}")
    with psycopg.connect(f"{server}/{name}", autocommit=True) as connection:
        yield connection
