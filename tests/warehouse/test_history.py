import duckdb
import pytest

from helpers import quarters

FIRST, CORRECTED = quarters("2024Q1", "2024Q2"), quarters("2024Q2", "2024Q1")
RANKS = "SELECT entity FROM ranking WHERE period = '2024-Q1' ORDER BY rank"


def states(project):
    return project.values("SELECT state FROM runs WHERE period = '2024-Q1' ORDER BY finished_at")


@pytest.fixture
def published(project):
    project.create(FIRST).evaluate()
    project.load(CORRECTED)
    return project


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "settings",
    [
        {"missing": "previous", "outliers": "winsorize", "baseline": "pooled", "exclude": {"S07": "closed"}},
        {
            "missing": {"method": "median", "by": "size"},
            "group": "region",
            "skew": "treat",
            "sensitivity": {"draws": 2},
        },
        {
            "method": "ahp",
            "judgements": [[1, "1/3"], [3, 1]],
            "aggregation": "topsis",
            "dimensions": {"x": ["a", "b"], "y": ["c", "d"]},
        },
    ],
)
def test_verify_reproduces_runs_once_the_source_and_the_spec_have_changed(project, settings):
    frame = FIRST.assign(size=["big", "small"] * 40, region=["north"] * 15 + ["south"] * 65)
    frame.loc[[41, 42], ["a", "b"]] = [[float("nan"), 100], [170, 100]]
    project.create(frame, **settings).evaluate()
    project.source.unlink()
    assert (
        project.configure(scaling="minmax", robustness={"seed": 9})
        .run("verify", "--direct")
        .count("is reproduced")
        == 2
    )


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ("ranking SET rank = 1 WHERE rank = 2", "ranking.rank: 1 value differs"),
        ("contributions SET value = [1, 2, 3, 4] WHERE entity = 'S01'", "ranking.score"),
        ("weights SET weight = weight + 1e-6", "weights.weight"),
    ],
)
def test_verify_notices_a_changed_number(published, change, phrase):
    with duckdb.connect(published.warehouse) as connection:
        connection.execute(f"UPDATE run_history.{change}")
    assert phrase in published.run("verify", "--direct", succeeds=False)


@pytest.mark.slow
def test_verify_takes_a_superseded_run_by_the_start_of_its_id(published):
    published.evaluate()
    (old,) = published.values("SELECT run_id FROM runs WHERE state = 'superseded' AND period = '2024-Q1'")
    assert old in published.run("runs")
    assert old in published.run("verify", "--run", old[:8], "--direct")
    assert "eigenrank runs lists them" in published.run("verify", "--run", "zzz", "--direct", succeeds=False)


def test_a_locked_ranking_stays_while_later_runs_are_drafts_with_their_differences(published):
    announced = published.values(RANKS)
    published.run("lock", "--period", "2024Q1", "--reason", "sent to the board")
    output = published.evaluate()
    assert all(phrase in output for phrase in ("kept as a draft: 2024-Q1", "would move"))
    assert published.values(RANKS) == announced
    assert states(published) == ["locked", "draft"]
    differences = published.query("FROM revisions WHERE state = 'draft'")
    assert [announced[rank - 1] for rank in differences["rank_before"]] == differences["entity"].tolist()
    assert "Unlock it first" in published.run("withdraw", "--period", "2024Q1", succeeds=False)
    published.run("unlock", "--period", "2024Q1")
    assert states(published) == ["superseded", "current"]
    assert (
        len(differences) == sum(a != b for a, b in zip(published.values(RANKS), announced, strict=True)) > 0
    )


def test_an_earlier_run_can_be_locked_in_place_of_the_newest(published):
    announced, (run_id,) = (
        published.values(RANKS),
        published.values("SELECT run_id FROM runs WHERE period = '2024-Q1'"),
    )
    published.evaluate()
    published.run("lock", "--run", run_id)
    assert published.values(RANKS) == announced


@pytest.mark.slow
def test_a_withdrawn_period_stays_hidden_until_it_is_named_or_restored(published):
    published.run("withdraw", "--period", "2024Q1")
    assert "still hidden: 2024-Q1" in published.evaluate()
    assert states(published) == ["withdrawn", "withdrawn"]
    assert published.values("SELECT DISTINCT period FROM contributions") == ["2024-Q2"]
    assert published.values("SELECT count(rank_change) FROM ranking") == [0]
    published.run("restore", "--period", "2024Q1")
    assert len(published.values(RANKS)) == 40
    published.run("withdraw", "--period", "2024Q1")
    published.evaluate("--period", "2024Q1")
    assert states(published) == ["superseded", "superseded", "current"]


def test_a_decision_about_an_unknown_period_is_refused(published):
    assert 'no published period "2023-Q1"' in published.run("lock", "--period", "2023Q1", succeeds=False)


@pytest.mark.slow
def test_pruning_deletes_only_superseded_runs(published):
    published.evaluate()
    published.run("lock", "--period", "2024Q1")
    published.evaluate()
    before = published.query("FROM ranking ORDER BY period, entity")
    assert "Would delete 3 runs" in published.run("prune", "--dry-run")
    assert "Deleted 0 runs" in published.run("prune", "--keep-days", 1)
    assert "Deleted 3 runs" in published.run("prune")
    assert states(published) == ["locked", "draft"]
    assert published.values("SELECT count(*) FROM run_history.contributions") == [120]
    assert published.query("FROM ranking ORDER BY period, entity").equals(before)
    published.run("verify", "--direct")


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "command", [["evaluate", "--direct"], ["lock", "--period", "2024Q1"], ["prune"], ["runs"]]
)
def test_a_newer_format_is_refused_untouched(published, command):
    with duckdb.connect(published.warehouse) as connection:
        connection.execute("UPDATE run_history.format SET version = version + 1")
    before = published.warehouse.read_bytes()
    assert "Upgrade eigenrank" in published.run(*command, succeeds=False)
    assert published.warehouse.read_bytes() == before
