"""What people are told, through a real mail server and a real webhook on loopback."""

import email
import email.policy
import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import url2pathname

import pandas as pd
import pytest
from aiosmtpd.controller import Controller

from eigenrank.demo import write_demo
from eigenrank.schemas.runs import utc_now

from helpers import Project, eventually, free_port, plant, quarters

HALF = quarters("2024Q1", "2024Q2")
SECRET = "hunter2"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.server.is_down:
            self.server.messages.append(message)
        self.send_response(503 if self.server.is_down else 200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook(monkeypatch):
    """A webhook, whose URL is in NOTIFY_URLS. `take` gives the messages that it has not given yet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.messages, server.is_down = [], False
        server.take = lambda: [server.messages.pop(0) for _ in range(len(server.messages))]
        server.url = f"json://ops:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}"
        monkeypatch.setenv("NOTIFY_URLS", server.url)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mailbox(hook, monkeypatch):
    """The mails that a server receives, whose URL is in NOTIFY_URLS beside the webhook's."""
    mails = []

    class Keep:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Keep(), "127.0.0.1", free_port(), ready_timeout=60)
    server.start()
    url = f"mailto://127.0.0.1:{server.port}?format=html&from=rank@example.com&to=buyer@example.com,boss@example.com"
    monkeypatch.setenv("NOTIFY_URLS", f"{url}, {hook.url}")
    yield mails
    server.stop()


def titles(hook):
    return [message["title"] for message in hook.take()]


def later(monkeypatch, **length):
    for module in ("tasks.notification.outbox", "warehouse.monitor_states"):
        monkeypatch.setattr(f"eigenrank.{module}.utc_now", lambda: utc_now() + timedelta(**length))


def scored_by_a(*periods):
    """Rankings that can be worked out on paper: by `a` alone, the first quarter of them with grade A."""
    frames = [
        pd.DataFrame({"supplier": list(order), "a": range(8, 0, -1), "quarter": f"2024Q{number}"})
        for number, order in enumerate(periods, 1)
    ]
    return pd.concat(frames).assign(b=lambda rows: rows["a"])


def test_a_publication_is_told_once_with_its_leaders_moves_grades_and_report(project, hook):
    settings = {"method": "equal", "grades": {"levels": {"A": 0.25, "B": 0.75}}, "report": True}
    project.create(scored_by_a("PQRSTUVW", "SPQRTUVW"), notify="NOTIFY_URLS", **settings).evaluate()
    (message,) = hook.take()
    (verdict,) = project.values("SELECT verdict FROM verdicts WHERE period = '2024-Q2'")
    assert message["title"] == "suppliers: 2024-Q2 published"
    for phrase in (
        "Leaders: 1. S, 2. P, 3. Q.",
        "moved since the period before: S 4 → 1, P 1 → 2, Q 2 → 3, R 3 → 4.",
        "changed since the period before: S B → A, Q A → B.",
        "Also published: 2024-Q1.",
    ):
        assert phrase in message["message"]
    assert verdict.replace("_", " ") in message["message"].lower()
    link = message["message"].partition("Report: file:")[2]
    assert "2024-Q2" in Path(url2pathname(link)).read_text("utf-8")

    project.evaluate()
    assert hook.take() == []
    project.load(scored_by_a("PQRSTUVW", "SQPRTUVW"))
    project.configure(
        notify={"url_env": "NOTIFY_URLS", "reports_url": "https://bi.example.com/r/"}
    ).evaluate()
    (message,) = hook.take()
    assert "changed since it was last published: P A → B, Q B → A." in message["message"]
    assert "2024-Q1" not in message["message"]
    assert message["message"].endswith("https://bi.example.com/r/suppliers/report.html")


def test_a_renamed_entity_is_not_said_to_have_lost_its_rank(project, hook):
    project.create(scored_by_a("PQRSTUVW"), notify="NOTIFY_URLS", method="equal").evaluate()
    project.load(scored_by_a("QPRSTUVW"))
    project.configure(aliases={"P": "Pico"}).evaluate()
    assert "last published: Pico 1 → 2, Q 2 → 1." in hook.take()[-1]["message"]


def test_a_failure_or_question_is_told_once_a_day_and_only_if_asked_for(project, hook, monkeypatch):
    project.create(pd.concat([HALF, HALF[-1:]]), notify={"url_env": "NOTIFY_URLS", "events": "failed"})
    for _ in range(2):
        project.evaluate(succeeds=False)
    (message,) = hook.take()
    assert (message["title"], message["type"]) == ("suppliers: a run failed", "failure")
    assert all(phrase in message["message"] for phrase in ("Not published: 2024-Q2", "more than one row"))
    later(monkeypatch, hours=25)
    project.evaluate(succeeds=False)
    assert titles(hook) == ["suppliers: a run failed"]
    project.load(HALF.assign(a=HALF["a"].mask(HALF.index.isin([45, 46]), -999)))
    project.evaluate(succeeds=False)
    (message,) = hook.take()
    assert message["title"] == "suppliers: a question needs an answer"
    assert "missing_values" in message["message"]


def test_a_mistake_in_the_spec_is_told_too(project, hook):
    project.create(HALF, notify="NOTIFY_URLS", method="pcaa").evaluate(succeeds=False)
    (message,) = hook.take()
    assert '"pcaa"' in message["message"]


def test_users_text_stays_text_in_a_mail_and_calls_nobody(project, hook, mailbox):
    name = '<a href="x">*华东*</a>\r\nBcc: @everyone <!channel> {x}'
    frame = scored_by_a("PQRSTUVW").replace({"P": name})
    project.create(frame, method="equal", name="buy\ning", notify="NOTIFY_URLS", language="zh").evaluate()
    assert sorted(mail["To"] for mail in mailbox) == ["boss@example.com", "buyer@example.com"]
    assert mailbox[0]["Subject"] == "buy ing: 已发布2024-Q1"
    html = mailbox[0].get_body(["html"]).get_content()
    assert "<a href" not in html
    assert "*华东*&lt;/a&gt;" in html
    text = hook.take()[0]["message"]
    assert '1. <a href="x">*华东*</a>' in text
    assert [each for each in ("@everyone", "<!channel", "\nBcc") if each in text] == []


@pytest.mark.parametrize(
    ("url", "phrase"),
    [
        ("", "is not set"),
        (f"nothing://{SECRET}@127.0.0.1", "not a URL that Apprise knows"),
        (None, "did not take"),
    ],
)
@pytest.mark.costly_cases
def test_a_channel_that_fails_loses_no_result_no_message_and_no_secret(
    project, hook, monkeypatch, caplog, url, phrase
):
    hook.is_down = True
    monkeypatch.setenv("NOTIFY_URLS", hook.url if url is None else url)
    said = project.create(HALF, notify="NOTIFY_URLS").evaluate(succeeds=False) + project.run(
        "notify", succeeds=False
    )
    assert said.count(phrase) == 2
    assert project.values("SELECT count(*) FROM ranking") == [80]
    assert SECRET not in said + caplog.text
    files = [each for each in project.folder.rglob("*") if each.is_file()]
    assert [each for each in files if SECRET.encode() in each.read_bytes()] == []
    hook.is_down = False
    monkeypatch.setenv("NOTIFY_URLS", hook.url)
    project.evaluate()
    project.run("notify")
    assert titles(hook) == ["suppliers: 2024-Q2 published", "suppliers: a test message"]


def test_whom_a_spec_tells_changes_no_fingerprint_and_no_baseline(project, hook):
    project.create(HALF, baseline="2024Q1").evaluate()
    project.configure(notify="NOTIFY_URLS").evaluate()
    assert project.values("SELECT count(DISTINCT (fingerprint, baseline_id, spec)) FROM runs") == [2]
    assert hook.take() == []


def tank(project, **settings):
    """Two days, once a minute. On the second, c is biased from 16:00 to 17:39, and a from 20:00 to 20:19."""
    frame = plant(2_880)
    frame.loc[2_400:2_499, "c"] += 15
    frame.loc[2_640:2_659, "a"] += 15
    project.load(frame)
    source = {"database": "erp.duckdb", "table": "kpis"}
    project.settings = {"name": "tank", "kind": "monitor", "source": source, "time": "time", "report": False}
    usual = {"train": {"to": "2026-01-01"}, "false_alarm_rate": 1e-5, "notify": "NOTIFY_URLS"}
    project.configure(**usual | settings)
    return lambda time, **options: project.run("monitor", "--direct", "--to", f"2026-01-02 {time}", **options)


@pytest.mark.slow
def test_a_mistyped_acknowledgement_is_told_to_nobody(project, hook):
    tank(project)("15:00")
    project.run("acknowledge", "--direct", "--alarm", "2026-01-02 16:05", "--as", "fault", succeeds=False)
    assert hook.take() == []


@pytest.mark.slow
def test_no_all_clear_comes_while_a_drift_hovers_at_its_limit(project, hook):
    until, frame = tank(project), plant(2_880)
    # The bias of c fades away from 13:20 to 15:00.
    frame.loc[2_140:, "c"] += [20] * 100 + [20 - row / 5 for row in range(100)] + [0] * 540
    project.load(frame)
    until("13:00")
    until("16:30")
    assert titles(hook) == ["tank: alarm in c"]


def test_an_alarm_and_its_all_clear_are_each_told_once(project, hook):
    until, told = tank(project), []
    for time in ("15:00", "16:30", "17:00", "17:00", "19:00", "19:30", "23:00"):
        until(time)
        told.append(titles(hook))
    assert told == [[], ["tank: alarm in c"], [], [], ["tank: all clear"], [], ["tank: alarm in a, now over"]]


@pytest.mark.slow
def test_a_channel_that_was_down_gets_its_alarms_with_the_next_run_and_no_other_gets_them_twice(
    project, hook, mailbox
):
    until, hook.is_down = tank(project), True
    assert "1 new episode" in until("16:30", succeeds=False)
    hook.is_down = False
    until("19:00")
    (message,) = hook.take()
    assert message["title"] == "tank: alarm in c, all clear"
    assert "2026-01-02 16:00 to 2026-01-02 16:30: c" in message["message"]
    assert [mail["Subject"] for mail in mailbox[::2]] == ["tank: alarm in c", "tank: all clear"]


@pytest.mark.slow
def test_an_alarm_of_a_run_that_was_killed_after_publishing_is_told_by_the_next(project, hook, monkeypatch):
    until = tank(project)
    until("15:00")
    with monkeypatch.context() as patch:
        patch.setattr("eigenrank.flows.series.announce_alarms", lambda *_: exit(9))
        until("16:30", succeeds=False)
    until("16:30")
    assert titles(hook) == ["tank: alarm in c"]


@pytest.mark.slow
def test_data_that_stops_is_told_once_and_so_is_its_return(project, hook, monkeypatch):
    until = tank(project)
    until("10:00")
    with monkeypatch.context() as patch:
        for minutes, expected in ((50, []), (70, ["tank: data has stopped"]), (90, [])):
            later(patch, minutes=minutes)
            until("10:00")
            assert titles(hook) == expected
    until("11:00")
    assert titles(hook) == ["tank: data is coming again"]


@pytest.mark.slow
def test_news_beyond_an_hours_messages_waits_and_comes_together(project, hook, monkeypatch):
    until = tank(project, notify={"url_env": "NOTIFY_URLS", "most_per_hour": 1, "stopped_after": "1d"})
    for time in ("16:30", "19:00", "20:10"):
        until(time)
    (message,) = hook.take()
    assert "limit of 1 message an hour is reached" in message["message"]
    later(monkeypatch, minutes=61)
    until("20:10")
    assert titles(hook) == ["tank: alarm in a, all clear"]


@pytest.mark.slow
def test_one_message_has_a_units_alarm_in_local_time_and_anothers_failure(project, hook):
    until = tank(project, per="pump", timezone="Asia/Shanghai")
    faulty = plant(2_880)
    faulty.loc[2_400:, "c"] += 15
    units = {"P1": plant(2_880, seed=3), "P2": faulty, "new": plant(2_880)[2_000:]}
    project.load(pd.concat(rows.assign(pump=name) for name, rows in units.items()))
    for time in ("16:30", "17:00"):
        until(time, succeeds=False)
    (message,) = hook.take()
    assert message["title"] == "tank: P2: alarm in c, a run failed"
    assert "2026-01-02 16:00 Asia/Shanghai to" in message["message"]


def test_no_alarm_waits_for_postgres(project, hook, postgres, monkeypatch):
    until = tank(project, publish_to="BI_URL")
    until("15:00")
    monkeypatch.setenv("EIGENRANK_WAIT_SECONDS", "600")
    run = threading.Thread(target=until, args=["16:30"])
    with postgres.transaction():
        postgres.execute("LOCK eigenrank.monitoring")
        run.start()
        assert eventually(lambda: titles(hook)) == ["tank: alarm in c"]
    run.join()
    assert postgres.execute("SELECT variables FROM eigenrank.alarms").fetchall() == [("c",)]
    monkeypatch.delenv("BI_URL")
    told = []
    for time in ("20:10", "20:11", "20:12"):
        until(time, succeeds=False)
        told.append(titles(hook))
    assert told == [["tank: alarm in a"], ["tank: a run failed"], []]


@pytest.mark.slow
def test_factors_are_told_when_they_have_changed(tmp_path, hook):
    project = Project(tmp_path)
    project.spec = write_demo(tmp_path, "factors")
    with project.spec.open("a") as spec:
        print("notify: NOTIFY_URLS\nreport: false", file=spec)
    for _ in range(2):
        project.run("factors", "--direct")
    assert titles(hook) == ["us_economy: factors published"]
