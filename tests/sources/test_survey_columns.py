"""`init` tells indicators from ids and other numbers."""

import numpy as np
import pandas as pd
import pytest

import eigenrank
from eigenrank.tasks import load_spec
from eigenrank.tasks.trial import without_overall_scores

from surveying import CASES, RATES, TABLE, TOWNS, drafted, from_frame, ranked, surveyed, value


def test_a_numeric_id_is_told_by_being_fixed_for_each_entity(tmp_path):
    numbers = np.random.default_rng(4).permutation(900)[:12] + 100
    years = (
        TABLE.assign(town=numbers, year=2020 + k, jobs=TABLE["jobs"] + k, income=TABLE["income"] + 7 * k)
        for k in range(3)
    )
    spec, _, _ = from_frame(pd.concat(years).rename(columns={"town": "permno"}), tmp_path)
    assert (spec.entity.id, list(spec.indicators)) == ("permno", ["income", "jobs"])


def test_whole_measurements_are_not_taken_for_ids(tmp_path):
    frame = TABLE.sort_values("income").assign(coast=["east", "west"] * 6)[
        ["town", "income", "coast", "jobs"]
    ]
    spec, _, _ = from_frame(frame, tmp_path)
    assert (spec.entity.id, list(spec.indicators)) == ("town", ["income", "jobs"])


def test_coordinates_are_told_by_their_values(tmp_path):
    degrees = {
        "x": np.random.default_rng(5).uniform(5, 9, 12).round(6),
        "y": np.random.default_rng(6).uniform(45, 48, 12).round(6),
    }
    spec, _, _ = from_frame(TABLE.assign(**degrees)[["town", "x", "y", "income", "jobs"]], tmp_path)
    assert list(spec.indicators) == ["income", "jobs"]


def test_an_overall_score_stays_if_it_is_given_a_direction(tmp_path):
    assert "overall" in drafted(CASES / "overall_column.csv", tmp_path, positive=["overall"])[0].indicators


@pytest.mark.parametrize("header", [["town,Count of Order ID,jobs"], ["town,people,jobs", ",no.,%"]])
def test_a_count_is_no_id(tmp_path, header):
    (tmp_path / "k.csv").write_text("\n".join([*header, TABLE.to_csv(header=False, index=False)]))
    assert len(drafted(tmp_path / "k.csv", tmp_path)[0].indicators) == 2


def test_bounds_are_left_out_and_any_column_of_a_long_table_can_be_skipped(tmp_path):
    rows = TABLE.melt("town", var_name="indicator", value_name="fact")
    rows = rows.assign(factLow=rows["fact"] - 1, sample=np.random.default_rng(7).integers(50, 99, 24))
    assert list(from_frame(rows, tmp_path, skip=["sample"])[0].indicators) == ["income", "jobs"]


def test_a_short_mark_among_numbers_is_proposed_as_no_value(tmp_path):
    spec, result, _ = from_frame(
        TABLE.assign(jobs=TABLE["jobs"].astype(object).mask(TABLE.index == 3, "[x]")), tmp_path
    )
    assert (spec.markers_of("jobs"), len(ranked(result))) == (["[x]"], 11)


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ([1_000] * 12, "is the same in every row"),
        ([3, 1, 2, 4, 4, 6, 12, 11, 10, 9, 8, 7], "is a rank already"),
        ([1, 2, *[None] * 10], "is empty for most entities"),
    ],
)
def test_numbers_that_cannot_rank_are_left_out_whatever_their_name(tmp_path, cells, why):
    assert surveyed(tmp_path, TABLE.assign(x=cells)).left_out == {'column "x"': why}


def test_a_scale_on_which_most_have_1_is_no_rank(tmp_path):
    assert "x" in surveyed(tmp_path, TABLE.assign(x=[*[1] * 10, 2, 3])).indicators


def test_a_unit_in_every_cell_is_dropped_but_two_units_are_never_mixed(tmp_path):
    frame = TABLE.assign(wait=[f"{each} days" for each in RATES["pay"][:12]])
    spec, result, _ = from_frame(frame, tmp_path)
    assert value(result, "Avon", "wait") == [RATES["pay"][0]]
    frame.assign(wait=frame["wait"].mask(frame.index == 3, "2 weeks")).to_csv(tmp_path / "k.csv", index=False)
    with pytest.raises(eigenrank.InputError, match="cannot be read as numbers"):
        eigenrank.evaluate(spec)


def test_a_code_is_labelled_by_its_name_and_not_by_a_checksum(tmp_path):
    frame = TABLE.assign(id=range(501, 513), row=[f"{7**k:012x}-ab12-9f" for k in range(12)])
    entity = surveyed(tmp_path, frame[["id", "row", "town", "income", "jobs"]]).settings["entity"]
    assert entity == {"id": "id", "label": "town"}


def test_a_few_digits_under_the_heading_of_a_category_are_codes(tmp_path):
    frame = TABLE.assign(**{"Sector of firm": [1, 2, 2] * 4, "Jobs in the sector": range(40, 52)})
    assert surveyed(tmp_path, frame).left_out == {
        'column "Sector of firm"': "seems to have the codes of categories"
    }


def test_a_few_digits_under_any_other_heading_are_kept_and_named(tmp_path):
    TABLE.assign(tenure=[1, 2, 3] * 4).to_csv(tmp_path / "k.csv", index=False)
    draft = eigenrank.init(tmp_path / "k.csv", tmp_path / "spec.yaml", rest="positive")
    assert "tenure" in load_spec(draft.path).indicators
    assert "stand for categories: tenure (1 to 3)." in str(draft)


def test_a_table_of_words_alone_is_surveyed(tmp_path):
    frame = TABLE[["town"]].assign(roads=["good", "poor", "fair"] * 4, parks=["low", "high"] * 6)
    assert list(from_frame(frame, tmp_path)[0].indicators) == ["roads", "parks"]


@pytest.mark.parametrize(("name", "sign"), [("Net profit", -1), ("Turnover", 1)])
def test_of_columns_that_reproduce_each_other_the_result_is_left_out(tmp_path, name, sign):
    parts = np.random.default_rng(4).integers(1_000, [900_000, 9_000, 300_000], (12, 3))
    frame = pd.DataFrame(parts, columns=["sales", "fees", "rent"])
    frame.insert(0, name, parts @ [1, 1, sign])
    found = surveyed(tmp_path, frame.assign(town=TOWNS)[["town", *frame]])
    assert list(without_overall_scores(found, ()).indicators) == ["sales", "fees", "rent"]


def test_a_logarithm_is_left_out_but_a_close_companion_is_not(tmp_path):
    frame = TABLE.assign(x=np.log10(TABLE["income"]).round(4), tax=TABLE["income"] // 300)
    assert surveyed(tmp_path, frame).left_out == {'column "x"': 'is the logarithm of "income"'}


def test_multiples_are_numbers(tmp_path):
    found = surveyed(tmp_path, TABLE.assign(debt=["NM", *(f"{k}.5x" for k in range(11))]))
    assert found.indicators["debt"] == "0.5 to 10.5"


@pytest.mark.parametrize("before", [{"": ""}, {"unit": "North", "vendor_id": range(900, 912)}])
def test_a_number_in_front_of_the_names_is_an_id_whatever_comes_before_it(tmp_path, before):
    frame = pd.DataFrame(before | {"konto": np.arange(12) ** 3 + 7}).join(TABLE)
    assert list(surveyed(tmp_path, frame).indicators) == ["income", "jobs"]


def test_a_size_between_the_names_and_their_regions_is_no_id(tmp_path):
    frame = TABLE.assign(region=["Upland", "Coast"] * 6)[["town", "income", "region", "jobs"]]
    assert list(surveyed(tmp_path, frame).indicators) == ["income", "jobs"]


def test_words_that_keep_coming_among_numbers_are_proposed_as_no_value(tmp_path):
    frame = TABLE.assign(pay=[*["résultat non disponible"] * 2, *RATES["pay"][:10]])
    assert surveyed(tmp_path, frame).settings["missing_values"] == ["résultat non disponible"]


def test_a_row_of_weights_does_not_hide_an_overall_score(tmp_path):
    frame = RATES[:12].assign(nota=lambda rows: (0.3 * rows["pay"] + 0.7 * rows["jobs"]).round(2))
    rows = frame.set_axis(TOWNS).set_index(pd.RangeIndex(1, 13), append=True).swaplevel().to_csv(header=False)
    found = surveyed(tmp_path, "No,town,pay,jobs,nota\n,Ponderación,30,70,100\n" + rows)
    assert list(without_overall_scores(found, ()).indicators) == ["pay", "jobs"]


def test_words_at_the_head_of_their_blocks_are_no_rating(tmp_path):
    frame = TABLE.assign(tier=["Gold", *[""] * 5, "Silver", *[""] * 5])
    assert list(surveyed(tmp_path, frame).indicators) == ["income", "jobs"]


def test_each_entitys_own_address_is_its_contact_and_a_buyers_is_not(tmp_path):
    buyers = ["north@example.com", "south@example.com"] * 6
    frame = TABLE.assign(buyer=buyers, mail=[f"{town}@example.org" for town in TOWNS])
    assert surveyed(tmp_path, frame).settings["entity"] == {"id": "town", "contact": "mail"}
    assert surveyed(tmp_path, frame.drop(columns="mail")).settings["entity"] == "town"


def test_a_column_that_the_others_nearly_reproduce_is_kept_and_named(tmp_path):
    frame = RATES.assign(ipm=np.sqrt((RATES["pay"] + 50) * (RATES["jobs"] + 50)).round(2))
    spec, _, said = from_frame(
        frame.set_axis([*TOWNS, "Nash", "Oak", "Pine"]).reset_index(names="town"), tmp_path
    )
    assert "ipm" in spec.indicators
    assert "skip it if it is worked out from the others: ipm." in said


def test_a_generated_key_is_labelled_by_its_name(tmp_path):
    frame = TABLE.assign(unit=[f"{town:x<6}mYxGn" for town in TOWNS])[["unit", *TABLE]]
    assert surveyed(tmp_path, frame).settings["entity"] == {"id": "unit", "label": "town"}


def test_names_are_the_entities_and_not_the_addresses_before_them(tmp_path):
    frame = TABLE.assign(mail=[f"{town}@example.org" for town in TOWNS])[["mail", *TABLE]]
    assert surveyed(tmp_path, frame).settings["entity"] == {"id": "town", "contact": "mail"}


def test_an_ambiguous_column_is_refused_with_its_fix_and_not_left_out(tmp_path):
    TABLE.assign(income=TABLE["income"].map("{:,}".format)).to_excel(tmp_path / "k.xlsx", index=False)
    with pytest.raises(eigenrank.InputError, match=r"source\.decimal"):
        drafted(tmp_path / "k.xlsx", tmp_path)
    _, result, _ = drafted(tmp_path / "k.xlsx", tmp_path, source_keys={"decimal": "."})
    assert value(result, "Avon", "income") == [TABLE["income"][0]]
