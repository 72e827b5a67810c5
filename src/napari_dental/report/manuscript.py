"""The report with its figures drawn and numbered, ready to be written in any format."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from napari_dental import __version__
from napari_dental.caries.differences import difference_legend
from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.progress import Progress, track
from napari_dental.report.cases import caption
from napari_dental.report.charts import GREY
from napari_dental.report.findings import Findings
from napari_dental.report.first_screen import first_screen
from napari_dental.report.headings import AGREEMENT
from napari_dental.report.parts import Examples, Part, Plot
from napari_dental.report.pictures import example_picture
from napari_dental.study import Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

DPI = 300
JPEG_QUALITY = 88
MARK_INCHES = 0.1
MOST_COLUMNS_WITH_INTERVALS_INLINE = 5


class TableCell(NamedTuple):
    value: str
    interval: str
    """With its brackets; empty where the cell is no estimate."""


@dataclass(frozen=True)
class NumberedTable:
    kind = "table"

    number: int
    title: str
    header: list[str]
    rows: list[list[TableCell]]

    @property
    def is_wide(self) -> bool:
        """Whether each interval goes under its value, as there is no room beside it."""
        return len(self.header) > MOST_COLUMNS_WITH_INTERVALS_INLINE


@dataclass(frozen=True)
class NumberedFigure:
    kind = "figure"

    number: int
    name: str
    caption: str
    inches: float
    """Its width."""
    png: bytes
    svg: bytes


class ExamplePicture(NamedTuple):
    heading: str
    caption: str
    jpeg: bytes


@dataclass(frozen=True)
class ExamplePictures:
    kind = "examples"

    pictures: list[ExamplePicture]
    legend: list[tuple[str, str]]
    """Each colour in the pictures, and what it means."""
    withheld: str
    """A sentence on the examples that are not pictured, if there are any."""


Block = str | NumberedTable | NumberedFigure | ExamplePictures


@dataclass(frozen=True)
class Manuscript:
    """Everything that a report shows, from the top down."""

    title: str
    byline: str
    notice: str
    summary: list[str]
    sections: dict[str, list[Block]]

    def figures(self) -> list[NumberedFigure]:
        return [
            block
            for blocks in self.sections.values()
            for block in blocks
            if isinstance(block, NumberedFigure)
        ]


def manuscript_of(
    findings: Findings, sections: dict[str, list[Part]], progress: Progress
) -> Manuscript:
    """Draw the figures and pictures of these sections. This is slow."""
    study = findings.study
    headed_parts: list[tuple[str, Part]] = []
    for heading, parts in sections.items():
        headed_parts += [(heading, _standing_alone(heading, part)) for part in parts]

    blocks: dict[str, list[Block]] = {}
    with ThreadPoolExecutor(1) as pool:
        # Searching the examples for faces can go on while the figures are drawn.
        pictures = {
            position: pool.submit(_example_pictures, study, part)
            for position, (_, part) in enumerate(headed_parts)
            if isinstance(part, Examples)
        }
        maker = _BlockMaker(study)
        in_order = track(headed_parts, progress, "Writing the report")
        for position, (heading, part) in enumerate(in_order):
            block: Block
            if isinstance(part, Examples):
                block = pictures[position].result()
            else:
                block = maker.make(part)
            blocks.setdefault(heading, []).append(block)
    return Manuscript(
        title=f"{study.kind.title} report",
        byline=(
            f"Written by napari-dental {__version__} on {date.today()}. "
            "Brackets hold 95% intervals."
        ),
        notice=SYNTHETIC_NOTICE if study.protocol.synthetic else "",
        summary=first_screen(findings),
        sections=blocks,
    )


def _standing_alone(heading: str, part: Part) -> Part:
    """An author moves tables about, and "All examiners" does not say what it holds."""
    if heading != AGREEMENT or not isinstance(part, ResultTable):
        return part
    if "agreement" in part.title.lower():
        return part
    return replace(part, title=f"Agreement: {part.title}")


class _BlockMaker:
    """Turns parts into blocks, numbering tables and figures as they come."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._tables = 0
        self._figures = 0

    def make(self, part: str | ResultTable | Plot) -> Block:
        if isinstance(part, str):
            return part
        if isinstance(part, ResultTable):
            return self._table(part)
        return self._figure(part)

    def _table(self, table: ResultTable) -> NumberedTable:
        rows = []
        for name, *results in table.text():
            rows.append([TableCell(name, ""), *map(_split_interval, results)])
        self._tables += 1
        return NumberedTable(self._tables, table.title, list(table.header), rows)

    def _figure(self, plot: Plot) -> NumberedFigure:
        figure = plot.draw()
        if self._study.protocol.synthetic:  # the files travel without the report
            _mark_as_synthetic(figure)
        _lay_out_once(figure)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 2})
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})

        self._figures += 1
        return NumberedFigure(
            number=self._figures,
            name=plot.name,
            caption=plot.caption,
            inches=figure.get_figwidth(),
            png=png.getvalue(),
            svg=svg.getvalue(),
        )


def _example_pictures(study: Study, examples: Examples) -> ExamplePictures:
    pictures = []
    for heading, case in examples.cases:
        pixels = example_picture(study, case)
        if pixels is None:
            continue
        jpeg = io.BytesIO()
        Image.fromarray(pixels).save(jpeg, "jpeg", quality=JPEG_QUALITY)
        words = caption(study, case)
        pictures.append(ExamplePicture(heading, words, jpeg.getvalue()))

    not_pictured = len(examples.cases) - len(pictures)
    withheld = []
    if not_pictured:
        withheld.append(
            f"Not pictured: {count(not_pictured, 'example')} whose photo may show "
            "a face, or is damaged."
        )
    if examples.without_tooth:
        withheld.append(
            f"Not pictured: {count(examples.without_tooth, 'example')} with no outline "
            "of the tooth to crop the photo to."
        )
    legend = difference_legend() if examples.has_outlines else []
    return ExamplePictures(pictures, legend, " ".join(withheld))


def _mark_as_synthetic(figure: Figure) -> None:
    corner = (0.995, 0.005)
    figure.text(
        *corner, "Synthetic sample", ha="right", va="bottom", size=6, color=GREY
    )
    layout = figure.get_layout_engine()
    if isinstance(layout, ConstrainedLayoutEngine):
        strip = MARK_INCHES / figure.get_figheight()
        layout.set(rect=(0, strip, 1, 1 - strip))


def _lay_out_once(figure: Figure) -> None:
    """With any layout engine, even "none", each saving would draw the figure twice."""
    layout = figure.get_layout_engine()
    if layout:
        layout.execute(figure)
        figure.set_layout_engine(None)


def _split_interval(text: str) -> TableCell:
    value, _, rest = text.partition(" (")
    starts_with_number = rest.lstrip("+-\N{MINUS SIGN}")[:1].isdigit()
    return TableCell(value, f"({rest}") if starts_with_number else TableCell(text, "")
