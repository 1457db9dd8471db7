"""The report as a Word document to edit and hand in: real headings, and numbered three-line tables."""

import io
from collections.abc import Iterable
from html import escape

import docx
from docx.document import Document
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from eigenrank.messages.labels import Texts
from eigenrank.messages.words import printable
from eigenrank.reports.blocks import Block
from eigenrank.reports.columns import ShownTable
from eigenrank.reports.fitting import USUAL_SIZE, fit_of
from eigenrank.reports.pdf import chart_picture

_STYLES = {"heading": "Heading 1", "subheading": "Heading 2", "paragraph": "Normal", "item": "List Bullet"}
_TEXT_WIDTH = Mm(160)
_MOST_KEPT_TOGETHER = 16
_ROW = "<w:tr><w:trPr><w:cantSplit/>{heading}</w:trPr>{cells}</w:tr>"
_CELL = (
    '<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{width}"/></w:tcPr>'
    '<w:p><w:pPr><w:pStyle w:val="{style}"/>{keep}</w:pPr>'
    '<w:r>{size}<w:t xml:space="preserve">{text}</w:t></w:r></w:p></w:tc>'
)
_MARGINS = (
    f"<w:tblCellMar {nsdecls('w')}>"
    '<w:left w:w="{0}" w:type="dxa"/><w:right w:w="{0}" w:type="dxa"/></w:tblCellMar>'
)
_THREE_LINES = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ThreeLines">
  <w:name w:val="Three Lines"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr><w:tblBorders>
    <w:top w:val="single" w:sz="12"/><w:bottom w:val="single" w:sz="12"/>
  </w:tblBorders></w:tblPr>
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
        elif block.kind == "heading_on_new_page":
            document.add_paragraph(
                printable(block.text), "Heading 1"
            ).paragraph_format.page_break_before = True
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
        style.base_style, style.font.size = document.styles["Normal"], Pt(USUAL_SIZE)
        own = style.paragraph_format
        own.alignment, own.space_before, own.space_after, own.line_spacing = alignment, Pt(1.5), Pt(1.5), 1
    title = document.styles["Title"]
    title.font.size, title.paragraph_format.alignment = Pt(18), WD_ALIGN_PARAGRAPH.CENTER
    title.element.pPr.remove_all("w:pBdr")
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
    table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    texts = [[each.heading, *each.texts] for each in listing]
    fit = fit_of(listing)
    widths = [Mm(_TEXT_WIDTH.mm * share) for share in fit.widths]
    margins = parse_xml(_MARGINS.format(Mm(_TEXT_WIDTH.mm * fit.margin).twips))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for own, width in zip(table.columns, widths, strict=True):
        own.width = width
    styles = [document.styles["Table Number" if each.format else "Table Text"].style_id for each in listing]
    # Type of the usual size follows the style, so that an author can change all tables at once.
    size = f'<w:rPr><w:sz w:val="{2 * fit.size:.0f}"/></w:rPr>' if fit.size < USUAL_SIZE else ""
    # A short table stays on one page, and a long one begins with a few rows at least.
    kept = len(texts[0]) - 1 if len(texts[0]) <= _MOST_KEPT_TOGETHER else 3
    # python-docx takes half a millisecond for each cell, so the rows are written as XML.
    rows = (
        _ROW.format(
            heading="" if k else "<w:tblHeader/>",
            cells="".join(
                _CELL.format(
                    width=width.twips,
                    style=style,
                    size=size,
                    keep="<w:keepNext/>" if k < kept else "",
                    text=escape(printable(shown)),
                )
                for width, style, shown in zip(widths, styles, row, strict=True)
            ),
        )
        for k, row in enumerate(zip(*texts, strict=True))
    )
    table._tbl.extend(parse_xml(f"<w:tbl {nsdecls('w')}>{''.join(rows)}</w:tbl>"))
    document.add_paragraph(style="Table Text")
