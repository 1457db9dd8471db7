"""Word, PDF and mail drafts."""

import email
import email.policy

import docx
import pandas as pd
import pytest
from pypdf import PdfReader

from helpers import quarters

GRADES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}
NAMES = {"S00": '#read("spec.yaml") $x$ <b>', "S01": "华东精密/上海", "S02": "=1+1"}


def text_of(path):
    return "".join("".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "heading", "caption"), [("en", "Conclusion", "Table"), ("zh", "结论", "表")]
)
def test_the_documents_have_the_ranking_in_numbered_tables_under_real_headings(
    project, language, heading, caption
):
    project.create(quarters("2024Q1", "2024Q2", n=12).replace(NAMES), grades=GRADES).evaluate()
    for form in ("docx", "pdf"):
        project.run("report", "--format", form, "--language", language, "--out", project.folder)
    document = docx.Document(project.folder / "report.docx")
    ranked = project.values("SELECT entity FROM ranking WHERE is_latest ORDER BY rank")
    assert ranked in [[row.cells[1].text for row in table.rows[1:]] for table in document.tables]
    assert next(each.text for each in document.paragraphs if each.style.name == "Heading 1") == heading
    assert {table.style.name for table in document.tables} == {"Three Lines"}
    captions = [
        "".join(each._p.xpath(".//w:t/text()"))
        for each in document.paragraphs
        if each.style.name == "Caption"
    ]
    numbers = [int(each.split()[1]) for each in captions if each.startswith(caption)]
    assert numbers == list(range(1, len(document.tables) + 1))
    assert len(document.inline_shapes) == 4
    printed = text_of(project.folder / "report.pdf")
    assert [each for each in (heading, *ranked) if "".join(each.split()) not in printed] == []


@pytest.mark.slow
def test_an_edited_document_is_never_replaced(project):
    project.create(quarters("2024Q1", n=6)).evaluate()
    project.run("report", "--format", "docx", "--out", project.folder)
    (project.folder / "report.docx").write_bytes(b"edited")
    project.evaluate()
    assert "report (2).docx" in project.run("report", "--format", "docx", "--out", project.folder)
    assert (project.folder / "report.docx").read_bytes() == b"edited"


@pytest.mark.slow
def test_each_draft_has_only_its_own_card_and_address(project):
    frame = quarters("2024Q1", "2024Q2", n=12, p=12).assign(
        mail=lambda rows: rows["supplier"] + "@example.org"
    )
    frame.loc[[3, 15, 4, 16], "mail"] = [
        None,
        None,
        "old@example.org",
        "new@example.org; Second <b@example.org>",
    ]
    project.create(
        frame.replace(NAMES), entity={"id": "supplier", "contact": "mail"}, grades=GRADES
    ).evaluate()
    out = project.folder / "cards"
    assert "11 mail drafts" in project.run("scorecards", "--format", "pdf", "--out", out)
    listed = pd.read_csv(out / "list.csv").set_index("Id")
    assert listed["Contact"]["S04"] == "new@example.org, b@example.org"
    assert {"'=1+1", "华东精密/上海"} < set(listed.index)
    for entity, row in listed.dropna(subset="Contact").iterrows():
        card = out / row["File"].lstrip("'")
        message = email.message_from_bytes(card.with_suffix(".eml").read_bytes(), policy=email.policy.default)
        assert message["To"] == row["Contact"]
        assert [each.get_content() for each in message.iter_attachments()] == [card.read_bytes()]
        assert len(PdfReader(card).pages) == 1
        assert [each for each in listed.index if "".join(each.lstrip("'").split()) in text_of(card)] == [
            entity
        ]
    assert b"example.org" not in project.warehouse.read_bytes()
