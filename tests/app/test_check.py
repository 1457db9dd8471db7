"""`eigenrank check` asks, and writes the answers into the spec."""

import re
import textwrap

import pexpect
import pytest
from prefect.client.schemas.filters import ArtifactFilter

import eigenrank
from eigenrank.flows import ranking

from helpers import command, quarters, spec_for, suppliers

SPEC = """\
# Our review
name: suppliers   # do not rename
source: {file: k.csv}
entity: supplier
period: quarter
report: false
indicators:
    a: positive  # the first
    # The next two are alike.
    b: &more {direction: positive, unit: "007"}
    c: *more
    d:
        direction: positive
accept:
    - {entity: S01, indicator: d, reason: audited}  # by finance

# The end
"""


@pytest.fixture
def doubtful(project):
    """A project with a code in each of two columns, and a typo."""
    frame = quarters("2024Q1", "2024Q2", "2024Q3").round(1)
    frame.loc[[3, 8, 43], ["a", "b"]] = -999
    frame.loc[85, "c"] = 1015
    frame.to_csv(project.folder / "k.csv", index=False)
    project.spec.write_text(SPEC, "utf-8")
    return project


def test_without_a_terminal_it_lists_each_question_once_and_changes_nothing(doubtful):
    output = doubtful.run("check", succeeds=False)
    assert "3 questions are open" in output
    assert "2024-Q1, 2024-Q2: Is -999 in a a code for no value?" in output
    assert doubtful.spec.read_text() == SPEC
    assert not doubtful.warehouse.exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_yes_writes_the_likelier_answers_and_keeps_every_other_line(doubtful, newline):
    doubtful.spec.write_text(SPEC, "utf-8-sig", newline=newline)
    assert "No question is open" in doubtful.run("check", "--yes")
    written = doubtful.spec.read_bytes().decode().split(newline)
    lost = [line.split(":")[0].strip() for line in SPEC.splitlines() if line not in written]
    assert lost == ["a", "b", "c"]
    assert re.fullmatch(r"    a: {direction: positive, missing_values: \[-999\]} +# the first", written[7])
    spec = eigenrank.check(doubtful.spec).spec
    assert [spec.markers_of(name) for name in "abc"] == [[-999], [-999], []]
    assert [(each.entity, each.value) for each in spec.corrections] == [("S05", 101.5)]
    doubtful.evaluate()


def test_the_lines_that_a_run_prints_can_be_pasted(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3").round(1).replace({"S05": "Smith, Jones: #1"})
    frame.loc[85, "c"] = 1015
    frame.to_csv(project.folder / "k.csv", index=False)
    project.init(project.folder / "k.csv", "--rest", "positive")
    drafted, output = project.spec.read_text(), project.evaluate(succeeds=False)
    answers = re.findall(r"  If .*:\n((?:    .*\n)+)", output)
    assert len(answers) == 2
    for lines in answers:
        project.spec.write_text(drafted + textwrap.dedent(lines))
        project.evaluate()


@pytest.mark.slow
def test_a_terminal_asks_and_keeps_the_answers_of_someone_who_stops_halfway(doubtful):
    program, *arguments = command("check", doubtful.spec)
    terminal = pexpect.spawn(program, arguments, encoding="utf-8", timeout=240)
    for prompt, keys in [("Which", "1"), ("Which", "2"), ("Reason", "a refund")]:
        terminal.expect(prompt)
        terminal.sendline(keys)
    terminal.expect("typing error")
    terminal.expect("Which")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    checked = eigenrank.check(doubtful.spec)
    assert [each.kind for each in checked.questions] == ["typo"]
    assert (checked.spec.accept[-1].indicator, checked.spec.accept[-1].reason) == ("b", "a refund")


def test_init_ends_with_the_questions_and_skips_no_period_for_them(doubtful):
    doubtful.spec.unlink()
    output = doubtful.init(doubtful.folder / "k.csv", "--rest", "positive")
    assert "3 questions are open" in output
    assert "Next: eigenrank check" in output
    assert "skip:" not in doubtful.spec.read_text()
    doubtful.spec.unlink()
    assert "Next: eigenrank evaluate" in doubtful.init(
        doubtful.folder / "k.csv", "--rest", "positive", "--yes"
    )
    doubtful.evaluate()


def test_a_failed_flow_run_has_the_questions_in_its_summary(client, doubtful):
    state = ranking.evaluate(str(doubtful.spec), return_state=True)
    assert state.is_failed()
    artifacts = client.read_artifacts(
        artifact_filter=ArtifactFilter(flow_run_id={"any_": [state.state_details.flow_run_id]})
    )
    summary = next(each.data for each in artifacts if each.key == "suppliers-summary")
    assert "3 stopped by a question" in summary
    assert "      a: {direction: positive, missing_values: [-999]}\n" in summary


def test_a_check_lists_the_warnings_that_stop_no_run():
    frame = suppliers(30)
    frame.loc[7, "a"] = 160
    checked = eigenrank.check(frame, spec_for(frame, robustness={"resamples": 0}))
    assert checked.is_ready
    messages = checked.warnings.query("entity == 'S07'")["message"].tolist()
    assert messages
    assert {f"  {each}" for each in messages} <= set(str(checked).splitlines())
