"""Writing the report: one HTML file that needs no other, and a folder of its tables and figures."""

import io
from base64 import b64encode
from datetime import date
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from pandas import DataFrame
from PIL import Image

from napari_dental import __version__
from napari_dental.agreement.spreadsheets import agreement_sheets
from napari_dental.caries.differences import DIFFERENCE_COLOURS, DIFFERENCE_NAMES
from napari_dental.caries.evaluation import Evaluation
from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.formats.tables import write_tables
from napari_dental.progress import Progress, silent, track
from napari_dental.report import tables
from napari_dental.report.cases import caption
from napari_dental.report.findings import Findings
from napari_dental.report.parts import Examples, Part, Plot, PlotName
from napari_dental.report.pictures import example_picture
from napari_dental.report.sections import sections
from napari_dental.study import Study
from napari_dental.study.atomic import replacing
from napari_dental.study.outputs import check_output
from napari_dental.study.protocol import SYNTHETIC

DPI = 300


def check_name(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UserError(
            f"{out} is not a name for the report; give a file name that ends in .html."
        )
    check_output(out, _is_report)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(10_000)
    return b"study report</h1>" in start and b"Written by napari-dental" in start


def write_report(findings: Findings, out: Path, progress: Progress = silent) -> Path:
    """Write the report to `out`, and return the folder that has its tables and figures."""
    check_name(out)
    said, files = sections(findings), dict[str, bytes]()
    shown: dict[str, list[dict[str, Any]]] = {heading: [] for heading in said}
    parts = [(heading, part) for heading, each in said.items() for part in each]
    for heading, part in track(parts, progress, "Writing the report"):
        shown[heading].append(_render(part, findings, files))
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    page = templates.get_template("report.html.jinja").render(
        kind="Caries" if findings.study.kind.has_outlines else "Smile",
        sections=shown,
        summary=[line for line in findings.summary() if line != SYNTHETIC],
        notice=SYNTHETIC if findings.study.protocol.synthetic else "",
        key={
            kind: DIFFERENCE_COLOURS[label] for label, kind in DIFFERENCE_NAMES.items()
        },
        version=__version__,
        today=date.today(),
    )

    folder = out.with_name(f"{out.stem}-tables-and-figures")
    write_tables(folder / "tables.xlsx", _sheets(findings, [part for _, part in parts]))
    for stale in folder.glob(
        "figure-[0-9][0-9]-*"
    ):  # an earlier report may have had other figures
        if stale.suffix in (".png", ".svg") and stale.stem.split("-", 2)[2] in get_args(
            PlotName
        ):
            stale.unlink()
    for path, content in (
        {folder / name: content for name, content in files.items()}
        | {out: page.encode()}
    ).items():
        with replacing(path) as file:
            file.write(content)
    return folder


def _render(part: Part, findings: Findings, files: dict[str, bytes]) -> dict[str, Any]:
    """What the template needs of a part. A figure's files are added to `files`."""
    if isinstance(part, str):
        return {"kind": "text", "text": part}
    if isinstance(part, ResultTable):
        return {
            "kind": "table",
            "title": part.title,
            "header": part.header,
            "rows": part.text(),
        }
    if isinstance(part, Examples):
        return _render_examples(part, findings.study)
    number = len(files) // 2 + 1
    png, svg, inches = _draw(part, findings.study.protocol.synthetic)
    files |= {
        f"figure-{number:02}-{part.name}.png": png,
        f"figure-{number:02}-{part.name}.svg": svg,
    }
    picture = _inline("svg+xml", svg)
    return {
        "kind": "figure",
        "number": number,
        "caption": part.caption,
        "picture": picture,
        "inches": inches,
    }


def _render_examples(examples: Examples, study: Study) -> dict[str, Any]:
    pictures = []
    for heading, case in examples.cases:
        pixels = example_picture(study, case)
        if pixels is None:
            continue
        jpeg = io.BytesIO()
        Image.fromarray(pixels).save(jpeg, "jpeg", quality=88)
        picture = _inline("jpeg", jpeg.getvalue())
        pictures.append((heading, caption(study, case), picture))
    withheld = len(examples.cases) - len(pictures)
    return {
        "kind": "examples",
        "pictures": pictures,
        "withheld": count(withheld, "example") if withheld else "",
    }


def _draw(plot: Plot, synthetic: bool) -> tuple[bytes, bytes, float]:
    figure, png, svg = plot.draw(), io.BytesIO(), io.BytesIO()
    if synthetic:  # the files travel without the report
        figure.text(
            0.995,
            0.005,
            "Synthetic sample",
            ha="right",
            va="bottom",
            size=6,
            color="#777777",
        )
    figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 2})
    figure.set_layout_engine(
        "none"
    )  # laying out is most of the work, and once is enough
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return png.getvalue(), svg.getvalue(), figure.get_figwidth()


def _inline(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _sheets(findings: Findings, parts: list[Part]) -> dict[str, DataFrame]:
    """The report's words and tables, and the numbers behind its figures."""
    flow = [
        row
        for stage in findings.flow()
        for row in (
            *([f"Left out: {why}", n] for why, n in stage.lost.items()),
            [stage.name, stage.photos],
        )
    ]
    words = dict.fromkeys(
        [*findings.summary(), *(part for part in parts if isinstance(part, str))]
    )
    every = [
        ResultTable("In words", ["Summary"], [[line] for line in words]),
        ResultTable("Flow of photos", ["Stage", "Photos"], flow),
        *(part for part in parts if isinstance(part, ResultTable)),
    ]
    if evaluation := findings.evaluation:
        matrices = evaluation.matrices | (
            findings.training.matrices if findings.training else {}
        )
        if isinstance(evaluation, Evaluation):
            every.append(tables.by_cut_off(evaluation))
        every.append(tables.counts(matrices))
    sheets = {t.title: t.to_frame() for t in every if t.rows}
    return sheets | agreement_sheets(findings.agreement)
