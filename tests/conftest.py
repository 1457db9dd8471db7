import os
import tempfile

import pytest

# Prefect reads its settings on import. The tests must not touch the developer's own server or files.
for name in [name for name in os.environ if name.startswith(("PREFECT_", "EIGENRANK_"))]:
    del os.environ[name]
_PREFECT_HOME = tempfile.TemporaryDirectory(prefix="eigenrank-tests-")
os.environ["PREFECT_HOME"] = _PREFECT_HOME.name
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"


@pytest.fixture
def project(tmp_path):
    from helpers import Project

    return Project(tmp_path)


@pytest.fixture(scope="session")
def _server_url():
    from prefect.server.api.server import SubprocessASGIServer

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL", "1")
        server = SubprocessASGIServer()
        server.start(timeout=180)
    yield server.api_url
    server.stop()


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
