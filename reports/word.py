"""The report as a Word document to edit and hand in: real headings, and numbered three-line tables."""

import io
from collections.abc import Iterable
from html import escape

import docx
import numpy as np
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from eigenrank.messages.labels import Texts
from eigenrank.messages.words import printable
from eigenrank.reports.blocks import PAGE_LETTERS, Block, least_width, width_needed
from eigenrank.reports.columns import ShownTable
from eigenrank.reports.pdf import chart_picture

_STYLES = {"heading": "Heading 1", "subheading": "Heading 2", "paragraph": "Normal", "item": "List Bullet"}
_TEXT_WIDTH = Mm(160)
_MOST_KEPT_TOGETHER = 16
_ROW = "<w:tr><w:trPr><w:cantSplit/>{heading}</w:trPr>{cells}</w:tr>"
_CELL = (
    '<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{width}"/></w:tcPr>'
    '<w:p><w:pPr><w:pStyle w:val="{style}"/>{keep}</w:pPr>'
    '<w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p></w:tc>'
)
_THREE_LINES = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ThreeLines">
  <w:name w:val="Three Lines"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr><w:tblBorders>
    <w:top w:val="single" w:sz="12"/><w:bottom w:val="single" w:sz="12"/>
  </w:tblBorders><w:tblCellMar>
    <w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/>
  </w:tblCellMar></w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders>
      <w:top w:val="single" w:sz="12"/><w:bottom w:val="single" w:sz="6"/>
    </w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def word_document(title: str, blocks: Iterable[Block], text: Texts) -> bytes:
    """The blocks as the contents of a .docx file."""
    document = _styled_document(text)
    document.core_properties.title = printable(title)[:255]
    document.add_paragraph(printable(title), "Title")
    for block in blocks:
        if block.kind == "table":
            _add_caption(document, block, text)
            _add_table(document, block.table)
        elif block.kind == "figure":
            document.add_picture(io.BytesIO(chart_picture(block, text)), _TEXT_WIDTH)
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            _add_caption(document, block, text)
        else:
            document.add_paragraph(printable(block.text), _STYLES[block.kind])
    document.save(target := io.BytesIO())
    return target.getvalue()


def _styled_document(text: Texts) -> Document:
    """An empty A4 document with page numbers, and the fonts and styles of a paper."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(25)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_field("PAGE", 1))
    document.styles.element.append(parse_xml(_THREE_LINES))
    for name, alignment in (
        ("Table Text", WD_ALIGN_PARAGRAPH.LEFT),
        ("Table Number", WD_ALIGN_PARAGRAPH.RIGHT),
    ):
        style = document.styles.add_style(name, document.styles["Normal"].type)
        style.base_style, style.font.size = document.styles["Normal"], Pt(9)
        own = style.paragraph_format
        own.alignment, own.space_before, own.space_after, own.line_spacing = alignment, Pt(1.5), Pt(1.5), 1
    caption = document.styles["Caption"].paragraph_format
    caption.alignment, caption.space_before, caption.space_after = WD_ALIGN_PARAGRAPH.CENTER, Pt(12), Pt(4)
    for name in ("Normal", "Title", "Heading 1", "Heading 2", "Caption"):
        style = document.styles[name]
        style.font.color.rgb = RGBColor(0, 0, 0)
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        style.font.name = "Times New Roman"
        fonts.set(qn("w:eastAsia"), "SimSun" if name == "Normal" else "SimHei")
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    return document


def _field(instruction: str, value: int) -> object:
    """A number that Word works out again, so that it stays right when the document is edited."""
    return parse_xml(
        f'<w:fldSimple {nsdecls("w")} w:instr="{instruction}"><w:r><w:t>{value}</w:t></w:r></w:fldSimple>'
    )


def _add_caption(document: Document, block: Block, text: Texts) -> None:
    """Add the numbered caption of a table or figure."""
    caption = document.add_paragraph(f"{text(block.kind)} ", "Caption")
    caption._p.append(_field(rf"SEQ {block.kind.title()} \* ARABIC", block.number))
    caption.add_run(f"  {printable(block.text)}")
    caption.paragraph_format.keep_with_next = block.kind == "table"


def _add_table(document: Document, listing: ShownTable) -> None:
    """Add a three-line table, whose heading repeats on each page."""
    table = document.add_table(0, len(listing), "Three Lines")
    table.autofit = False
    texts = [[each.heading, *each.texts] for each in listing]
    least, needs = (np.array(list(map(width, listing)), float) for width in (least_width, width_needed))
    # Where room is short, it is long texts that give way, so that no number is broken.
    if (excess := needs.sum() - PAGE_LETTERS) > 0 and (slack := (needs - least).sum()):
        needs -= (needs - least) * min(excess / slack, 1)
    widths = [Mm(_TEXT_WIDTH.mm * need / sum(needs)) for need in needs]
    for own, width in zip(table.columns, widths, strict=True):
        own.width = width
    styles = [document.styles["Table Number" if each.format else "Table Text"].style_id for each in listing]
    is_short = len(texts[0]) <= _MOST_KEPT_TOGETHER
    # python-docx takes half a millisecond for each cell, so the rows are written as XML.
    rows = (
        _ROW.format(
            heading="" if k else "<w:tblHeader/>",
            cells="".join(
                _CELL.format(
                    width=width.twips,
                    style=style,
                    keep="<w:keepNext/>" if is_short and k < len(texts[0]) - 1 else "",
                    text=escape(printable(shown)),
                )
                for width, style, shown in zip(widths, styles, row, strict=True)
            ),
        )
        for k, row in enumerate(zip(*texts, strict=True))
    )
    table._tbl.extend(parse_xml(f"<w:tbl {nsdecls('w')}>{''.join(rows)}</w:tbl>"))
    document.add_paragraph(style="Table Text")
