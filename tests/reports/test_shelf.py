"""Nothing that was written goes stale, no user's file is touched, and the site leads to it all."""

import asyncio
import html
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urljoin

import httpx
import pytest

from eigenrank.reports.ledger import Order
from eigenrank.server.report_app import report_app
from eigenrank.tasks import load_spec
from eigenrank.tasks.pages import RankingPages

from helpers import Project, plant, quarters

PERIODS = ("2024Q1", "2024Q2", "2024Q3")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def fresh_cards(project, *options):
    shutil.rmtree(project.folder / "fresh", ignore_errors=True)
    project.run("scorecards", "--out", project.folder / "fresh", *options)
    return contents(project.folder / "fresh")


def test_a_correction_reaches_later_cards_wherever_they_lie_and_spares_other_files(project):
    frame, out = quarters(*PERIODS[:2], n=12), project.folder / "to send"
    project.create(frame).evaluate()
    project.run("scorecards")
    project.run("scorecards", "--out", out)
    (out / "notes.html").write_text("mine")
    (out / "S03.html").write_text("edited")
    before = contents(out)
    frame.loc[0, list("abcd")] -= 9
    project.load(frame)
    project.run("backfill", "--from", "2024Q1", "--to", "2024Q1", "--direct")
    expected = fresh_cards(project)
    assert expected["S00.html"] != before["S00.html"]
    assert contents(project.folder / "reports" / "suppliers" / "2024-Q2" / "scorecards") == expected
    assert contents(out) == expected | {
        "notes.html": b"mine",
        "S03.html": b"edited",
        "S03 (2).html": expected["S03.html"],
        "list.csv": expected["list.csv"].replace(b"S03.html", b"S03 (2).html"),
    }

    project.load(frame.drop(index=17))
    project.evaluate()
    assert not (out / "S05.html").exists()
    project.run("withdraw", "--period", "2024Q2")
    assert contents(out) == {"notes.html": b"mine", "S03.html": b"edited"}
    assert not (project.folder / "reports" / "suppliers" / "2024-Q2").exists()


def test_restoring_a_period_brings_back_what_was_written_of_it_and_current_files_are_left_alone(project):
    project.create(quarters(*PERIODS[:2], n=12)).evaluate()
    folders = [project.folder / name for name in ("cards", "report", "deleted")]
    for command, folder in zip(("scorecards", "report", "report"), folders, strict=True):
        project.run(command, "--out", folder)
    cards = contents(folders[0])
    project.run("withdraw", "--period", "2024Q2")
    assert contents(folders[0]) == {}
    folders[2].rmdir()
    project.run("restore", "--period", "2024Q2")
    assert contents(folders[0]) == cards
    assert sorted(contents(folders[1])) == ["report.html", "report.xlsx"]
    assert not folders[2].exists()

    written_at = (folders[1] / "report.html").stat().st_mtime_ns
    project.run("report", "--out", folders[1])
    assert (folders[1] / "report.html").stat().st_mtime_ns == written_at
    project.run("report", "--out", folders[1], "--language", "zh")
    assert 'lang="zh-CN"' in (folders[1] / "report.html").read_text("utf-8")


def test_locking_an_earlier_run_brings_its_cards_and_workbook_back(project):
    project.create(frame := quarters("2024Q1", n=12)).evaluate()
    (first,), expected = project.values("SELECT run_id FROM runs"), fresh_cards(project)
    project.load(frame.assign(a=frame["a"][::-1].to_numpy()))
    project.evaluate()
    project.run("report", "--out", project.folder / "out")
    assert contents(project.folder / "fresh") != expected
    project.run("lock", "--run", first)
    assert contents(project.folder / "fresh") == expected
    assert first in (project.folder / "out" / "report.html").read_text()
    assert sorted(contents(project.folder / "out")) == ["report.html", "report.xlsx"]


@pytest.mark.slow
def test_pages_from_before_the_ledger_are_renewed_and_a_copy_leaves_the_originals_alone(tmp_path):
    (tmp_path / "a").mkdir()
    project = Project(tmp_path / "a").create(quarters(*PERIODS[:2], n=12))
    project.evaluate()
    project.run("scorecards", "--out", tmp_path / "outside")
    project.run("scorecards")
    project.run("report")
    for folder in ("b", "c"):
        shutil.copytree(project.folder, tmp_path / folder)
    (tmp_path / "c" / "reports" / "suppliers" / ".written.json").unlink()
    for folder in ("b", "c"):
        Project(tmp_path / folder).run("withdraw", "--period", "2024Q2")
        assert not list((tmp_path / folder).glob("reports/*/2024-Q2/**/*.[hx]*l*"))
    assert len(list((tmp_path / "outside").glob("*.html"))) == 12
    assert len(list(project.folder.glob("reports/*/2024-Q2/scorecards/*.html"))) == 12


def crawl(read, start):
    """Every page that links lead to, by its address."""
    pages, waiting = {}, [start]
    while waiting:
        if (address := waiting.pop()) not in pages:
            pages[address] = read(address)
            waiting += [urljoin(address, each) for each in re.findall(r'<a href="([^"]*)"', pages[address])]
    return pages


@pytest.fixture
def site(project):
    frame = quarters(*PERIODS, n=4).replace({"S00": "A & B #1?"})
    project.create(frame, report=True, scorecards=True, name="年度 review").evaluate()
    project.load(frame.assign(a=frame["a"].astype(str).mask(frame.index == 1, "soon")))
    project.evaluate("--period", "2024Q1", succeeds=False)
    return project


def test_the_site_leads_to_every_period_card_and_monitor_and_tells_of_failures(site):
    monitor = Project(site.folder)
    monitor.spec = site.folder / "tank.yaml"
    plant(1_500).to_csv(site.folder / "tank.csv", index=False)
    monitor.spec.write_text(
        "name: tank\nkind: monitor\nsource: tank.csv\ntime: time\ntrain: {to: 2026-01-01}"
    )
    monitor.run("monitor", "--direct")
    start = str(site.folder / "reports" / "index.html")
    pages = crawl(lambda address: Path(unquote(address)).read_text("utf-8"), start)
    assert sum(each.endswith("/report.html") for each in pages) == 4
    cards = [page for address, page in pages.items() if "/scorecards/" in address]
    assert len(cards) == 4
    assert not [each for each in cards if "href" in each]
    (leader,) = site.values("SELECT entity FROM ranking WHERE is_latest AND rank = 1")
    for phrase in (f"2024-Q3. First: {leader}.", "The last run of 2024-Q1 failed", "2026-01-02 00:59"):
        assert phrase in html.unescape(pages[start])
    assert re.search(
        "← 2024-Q1.*2024-Q3 →", next(page for address, page in pages.items() if "Q2/report" in address)
    )


def get(app, address):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    return asyncio.run(client.get(address, follow_redirects=True))


def test_the_served_site_has_every_card_and_survives_a_typo_in_the_spec(site):
    app = report_app([site.spec], None)
    site.spec.write_text(site.spec.read_text().replace("entity", "entitty"))
    pages = crawl(lambda address: get(app, address).raise_for_status().text, "/reports")
    assert "entitty" in pages["/reports"]
    assert sum("/scorecards/" in each for each in pages) == 12
    assert get(app, "/reports/..%2Fspec.yaml").status_code == 404
    assert get(report_app([site.spec], "ann:secret"), "/reports/index.html").status_code == 401


def test_links_and_the_list_lead_to_our_file_where_a_users_has_its_name(site):
    folder = next((site.folder / "reports").glob("*/report.html")).parent
    for path in (
        site.folder / "reports" / "index.html",
        folder / "report.html",
        folder / "2024-Q3" / "scorecards" / "S01.html",
    ):
        path.write_text("mine")
    site.load(quarters(*PERIODS, n=5))
    start = re.search("All results: (.*)", site.evaluate())[1]
    assert "mine" not in crawl(lambda address: Path(unquote(address)).read_text("utf-8"), start).values()
    assert "S01 (2).html" in (folder / "2024-Q3" / "scorecards" / "list.csv").read_text("utf-8")


@pytest.mark.slow
def test_no_link_leads_to_a_page_that_was_moved_or_edited(site):
    reports = site.folder / "reports"
    next(reports.glob("*/2024-Q1/report.html")).unlink()
    next(reports.glob("*/2024-Q2/report.html")).write_text("mine")
    next(reports.glob("*/2024-Q3/scorecards.html")).unlink()
    site.run("report", "--format", "xlsx")
    links = re.findall(r'<a href="([^"]*)"', (reports / "index.html").read_text("utf-8"))
    assert {Path(each).parts[1:] for each in links} == {("report.html",)}


@pytest.mark.slow
def test_a_report_is_the_same_alone_as_among_others_that_share_its_queries(project):
    grades = {"levels": {"A": 0.5, "B": 0.5}}
    project.create(quarters(*PERIODS, n=6), grades=grades, report=False).evaluate()
    spec = load_spec(project.spec)
    together = RankingPages(spec)
    for period in together.periods:
        order = Order(what="report.html", folder=project.folder, period=period)
        assert list(together.files(order)) == list(RankingPages(spec).files(order))


@pytest.mark.slow
def test_a_locked_periods_drafts_follow_an_address_and_no_earlier_period_gets_cards_in_its_place(project):
    frame = quarters(*PERIODS[:2], n=5).assign(mail="old@example.org")
    project.create(frame, entity={"id": "supplier", "contact": "mail"}, scorecards=True).evaluate()
    project.run("lock", "--period", "2024Q2")
    project.load(frame.assign(mail="new@example.org", a=frame["a"] + 1))
    project.evaluate()
    (draft,) = project.folder.glob("reports/*/*/scorecards/S00.eml")
    assert "2024-Q2" in draft.parts
    assert "To: new@example.org" in draft.read_text()
