"""Totals and groups among the entities are not ranked."""

import re

import numpy as np
import pandas as pd
import pytest
from openpyxl.styles import Alignment, Font

import eigenrank
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.rankings import survey
from eigenrank.sources.survey.tables import source_at
from eigenrank.tasks.marked_groups import find_groups

from surveying import (
    CASES,
    RATES,
    TABLE,
    TOWNS,
    drafted,
    from_frame,
    from_text,
    ranked,
    surveyed,
    value,
)


@pytest.mark.parametrize("aggregate", [None, "mean"])
def test_an_area_is_never_combined_with_its_namesake_district(tmp_path, aggregate):
    _, result, _ = drafted(CASES / "totals_at_foot.csv", tmp_path, aggregate=aggregate)
    assert value(result, "Elwick", "people") == [7785]


def test_one_total_is_found_wherever_it_stands(tmp_path):
    frame = TABLE.assign(
        jobs=np.random.default_rng(4).integers(900, 9_000, 12),
        homes=np.random.default_rng(5).integers(900, 9_000, 12),
    )
    total = pd.DataFrame([["Capital", *frame.iloc[6:10, 1:].sum()]], columns=frame.columns)
    _, result, _ = from_frame(pd.concat([frame[:2], total, frame[2:]]), tmp_path)
    assert sorted(ranked(result)["entity"]) == TOWNS


def test_a_country_with_its_article_is_no_summary(tmp_path):
    names = ["France", "Germany", "Italy", "Spain", "Japan", "Peru", "Chile", "Kenya", "Nepal", "Cuba"]
    frame = TABLE.assign(town=[*names, "United States of America (the)", "Central African Republic (the)"])
    assert len(ranked(from_frame(frame, tmp_path)[1])) == 12


STORES = TABLE.assign(
    region=["North"] * 4 + ["South"] * 4 + ["West"] * 4,
    visits=np.random.default_rng(6).integers(900, 9_000, 12),
    margin=np.random.default_rng(7).uniform(0, 1, 12).round(3),
)[["region", "town", "income", "jobs", "visits", "margin"]]


@pytest.mark.costly_cases
@pytest.mark.parametrize("name", [None, "Total"])
def test_subtotals_with_no_name_of_their_own_are_held_out(tmp_path, name):
    blocks = []
    for region, rows in STORES.groupby("region"):
        total = [region, name, rows["income"].sum(), 4.0, rows["visits"].sum(), 0.5]
        blocks += [rows, pd.DataFrame([total], columns=STORES.columns)]
    spec, result, said = from_frame(pd.concat(blocks), tmp_path)
    assert (spec.entity.id, sorted(ranked(result)["entity"])) == ("town", TOWNS), said


def test_an_unnamed_row_that_is_no_total_is_still_refused(tmp_path):
    with pytest.raises(eigenrank.InputError, match="1 name cannot be found"):
        from_frame(STORES.assign(town=STORES["town"].mask(STORES.index == 5)), tmp_path)


def test_rows_of_a_higher_level_are_not_ranked(tmp_path):
    levels = TABLE.assign(Geography=["Country", "Region", *["District"] * 10])
    assert sorted(ranked(from_frame(levels, tmp_path)[1])["entity"]) == TOWNS[2:]


@pytest.mark.parametrize(("place", "is_whole"), [(11, True), (5, False)])
def test_the_only_country_is_the_whole_if_it_ends_the_table(tmp_path, place, is_whole):
    spec, _, _ = from_frame(TABLE.assign(town=TABLE["town"].mask(TABLE.index == place, "Georgia")), tmp_path)
    assert bool(spec.summaries) == is_whole


def in_blocks(*groups, indent=""):
    """The towns in three blocks, each led by the name of its group."""
    blocks = ([group, *(indent + town for town in TOWNS[k::3])] for k, group in enumerate(groups))
    return [name for block in blocks for name in block]


@pytest.mark.parametrize(
    ("names", "sure", "doubted"),
    [
        (in_blocks("North", "South", "Midlands"), ["North", "South", "Midlands"], []),
        ([*TOWNS[::-1], "Nord-est", "Sud", "ITALIA"], ["Nord-est", "Sud", "ITALIA"], []),
        (in_blocks("Upland", "Coast", "Fens", indent="  "), ["Upland", "Coast", "Fens"], []),
        (in_blocks("UPLAND", "COAST", "MARSH"), [], ["UPLAND", "COAST", "MARSH"]),
        (["Česká republika", *TOWNS, "Nash", "Georgia"], ["Česká republika"], []),
        ([*TOWNS, "Abbey", "Moyenne académique", "Total"], ["Moyenne académique"], []),
        ([*TOWNS, "Abbey", "Guam", "Puerto Rico"], [], []),
        (["Park\N{NO-BREAK SPACE}Lane", "North", *TOWNS[:6], "South", *TOWNS[6:]], [], []),
    ],
)
def test_groups_with_only_rates_are_told_by_their_marks_and_their_place(tmp_path, names, sure, doubted):
    groups = find_groups(surveyed(tmp_path, RATES.assign(town=names)[["town", "pay", "jobs"]]))
    assert groups == dict.fromkeys(sure, True) | dict.fromkeys(doubted, False)


@pytest.mark.parametrize(("first", "count"), [("North", 12), ("UPLAND", 15)])
def test_sure_groups_are_not_ranked_and_doubted_ones_are_named(tmp_path, first, count):
    names = in_blocks(first, *(("South", "West") if count == 12 else ("COAST", "MARSH")))
    _, result, said = from_frame(RATES.assign(town=names)[["town", "pay", "jobs"]], tmp_path)
    assert len(ranked(result)) == count
    assert re.search(f"under summaries.*: {first}, ", said)


def test_a_groups_row_with_no_entity_in_it_is_not_ranked(tmp_path):
    frame = RATES.assign(region=np.repeat(["Upland", "Coast", "Fens"], 5), town=in_blocks("", "", ""))
    result = from_frame(frame[["region", "town", "pay", "jobs"]], tmp_path)[1]
    assert sorted(result.ranking["entity"]) == TOWNS


GROUPS = ["Upland", "Coast", "Fens", "Weald"]


def with_groups(combine):
    """The towns in four blocks, each followed by a row that `combine` makes of it."""
    towns = pd.DataFrame(np.random.default_rng(3).integers(20_000, 90_000, (12, 4)), TOWNS, [*"abcd"])
    blocks = []
    for k, name in enumerate(GROUPS):
        block = towns[3 * k : 3 * k + 3]
        blocks += [block, pd.DataFrame([combine(block)], [name]).round()]
    return pd.concat(blocks).rename_axis("town").reset_index()


@pytest.mark.parametrize(("summed", "is_sure"), [("ab", True), ("a", False)])
def test_subtotals_among_rates_need_no_mark(tmp_path, summed, is_sure):
    frame = with_groups(lambda block: block.mean() * [3 if name in summed else 1 for name in block])
    assert find_groups(surveyed(tmp_path, frame)) == dict.fromkeys(GROUPS, is_sure)


def test_subtotals_that_share_a_name_are_held_out_though_no_sum_proves_them(tmp_path):
    names = [name for k in range(3) for name in (*TOWNS[k::3], "Sub-total")]
    _, result, _ = from_frame(RATES.assign(town=names)[["town", "pay", "jobs"]], tmp_path)
    assert sorted(ranked(result)["entity"]) == TOWNS


@pytest.mark.parametrize(
    ("bold", "indented", "groups"),
    [
        (GROUPS[:3], [], dict.fromkeys(GROUPS[:3], False)),
        ([], TOWNS, dict.fromkeys(GROUPS[:3], True)),
        ([*GROUPS, *TOWNS], [], {}),
    ],
)
def test_a_workbooks_formats_mark_its_groups(tmp_path, bold, indented, groups):
    with pd.ExcelWriter(tmp_path / "k.xlsx", engine="openpyxl") as book:
        RATES.assign(town=in_blocks(*GROUPS[:3]))[["town", "pay", "jobs"]].to_excel(book, index=False)
        for cell in book.sheets["Sheet1"]["A"]:
            cell.font = Font(bold=cell.value in bold)
            cell.alignment = Alignment(indent=int(cell.value in indented))
    assert find_groups(survey(source_at(tmp_path / "k.xlsx", None, {}), Hints())) == groups


@pytest.mark.parametrize("heading", ["No", "Sıra"])  # noqa: RUF001
def test_words_in_place_of_a_rows_number_make_it_a_total(tmp_path, heading):
    rows = TABLE.set_axis(range(1, 13)).to_csv(index_label=heading)
    spec, result, said = from_text(rows + "Jumlah,,41000,4.1\n", tmp_path)
    assert (spec.entity.id, sorted(result.ranking["entity"])) == ("town", TOWNS)
    assert "Jumlah" in said


def test_a_numbered_row_with_no_name_is_still_refused(tmp_path):
    spec, *_ = from_text(rows := TABLE.set_axis(range(1, 13)).to_csv(index_label="No"), tmp_path)
    (tmp_path / "k.csv").write_text(rows + "13,,41000,4.1\n", "utf-8")
    with pytest.raises(eigenrank.InputError, match="row 14: no town"):
        eigenrank.evaluate(spec)


@pytest.mark.parametrize(
    ("combine", "groups"),
    [
        (lambda block: block.mean(), dict.fromkeys(GROUPS, True)),
        (lambda block: block.mean().add([0, 0, 0, 60_000]), {}),
    ],
)
def test_a_column_of_levels_in_any_language_counts_if_the_values_bear_it_out(tmp_path, combine, groups):
    frame = with_groups(combine)
    frame.insert(1, "taso", ["kunta", "kunta", "kunta", "maakunta"] * 4)
    assert find_groups(surveyed(tmp_path, frame)) == groups


def test_totals_that_are_named_in_the_column_of_their_groups_are_left_out(tmp_path):
    regions = [name for group in GROUPS[:3] for name in (*[group] * 4, f"Yhteensä {group}")]
    towns = [name for k in range(3) for name in (*TOWNS[k::3], "")]
    _, result, _ = from_frame(pd.DataFrame({"area": regions, "town": towns}).join(RATES), tmp_path)
    assert sorted(result.ranking["entity"]) == TOWNS


def test_codes_with_no_names_are_groups_if_they_begin_the_codes_after_them(tmp_path):
    codes = [country + region for country in ("AT", "CZ", "HU") for region in ("", "11", "12", "21", "22")]
    rates = pd.DataFrame(np.random.default_rng(8).uniform(20, 80, (15, 6))).add_prefix("x")
    rates.iloc[::5] = rates.drop(rates.index[::5]).groupby(lambda row: row // 5).mean().to_numpy()
    found = surveyed(tmp_path, pd.DataFrame({"geo": codes}).join(rates.round(1)))
    assert find_groups(found) == dict.fromkeys(["AT", "CZ", "HU"], True)


def test_numbered_ids_that_are_sorted_as_text_have_no_groups(tmp_path):
    random, ids = np.random.default_rng(9), sorted(f"S{k}" for k in range(1, 100))
    names = ["".join(random.choice([*"abcdefg"], 7)).title() for _ in ids]
    frame = pd.DataFrame({"id": ids, "firm": names, "pay": random.random(99), "jobs": random.random(99)})
    assert find_groups(surveyed(tmp_path, frame)) == {}


@pytest.mark.parametrize(("weights", "groups"), [("50,30,20", {"Peso": True}), ("50,30,21", {})])
def test_a_first_row_that_adds_up_to_a_whole_has_weights(tmp_path, weights, groups):
    rows = TABLE.assign(pay=RATES["pay"][:12]).to_csv(header=False, index=False)
    assert find_groups(surveyed(tmp_path, f"town,income,jobs,pay\nPeso,{weights}\n{rows}")) == groups


def test_where_leaves_out_the_unnamed_rows_of_a_cross_table_or_they_are_refused(tmp_path):
    frame = TABLE.assign(income=TABLE["jobs"] + 0.1)
    frame = pd.concat([frame, frame[:1].assign(town=None)]).set_axis(["town", "2023", "2024"], axis="columns")
    spec = {"entity": "town", "period": "year", "indicators": {"pay": "positive"}}
    spec["layout"] = {"header": "period", "indicator": "series"}
    frame = frame.assign(series="pay")
    result = eigenrank.evaluate(frame, spec | {"where": "town <> ''"})
    assert sorted(set(result.ranking["entity"])) == TOWNS
    with pytest.raises(eigenrank.InputError, match="no town"):
        eigenrank.evaluate(frame, spec | {"where": "town IS DISTINCT FROM 'Avon'"})
