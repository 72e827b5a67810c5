"""Writing the report: one HTML file, and a folder of its tables and figures."""

import io
from base64 import b64encode
from datetime import date
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from napari_dental import __version__
from napari_dental.caries.differences import difference_legend
from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.formats.tables import write_tables
from napari_dental.progress import Progress, silent, track
from napari_dental.report.cases import caption
from napari_dental.report.charts import GREY
from napari_dental.report.findings import Findings
from napari_dental.report.parts import Examples, Part, Plot, PlotName
from napari_dental.report.pictures import example_picture
from napari_dental.report.sections import sections
from napari_dental.report.workbook import workbook_sheets
from napari_dental.study import Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE
from napari_dental.study.storage.atomic import replacing
from napari_dental.study.storage.outputs import check_output, is_report, report_folder

DPI = 300
JPEG_QUALITY = 88

TemplateFields = dict[str, Any]
"""What `report.html.jinja` needs to show one part of a section."""


def check_name(out: Path) -> None:
    """Refuse a name that is not an HTML file's, or a file that is no earlier report."""
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UserError(
            f"{out} is not a name for the report; give a file name that ends in .html."
        )
    check_output(out, is_report)


def write_report(findings: Findings, out: Path, progress: Progress = silent) -> Path:
    """Write the report to `out`, and return the folder of its tables and figures."""
    check_name(out)
    headed_parts: list[tuple[str, Part]] = []
    for heading, parts in sections(findings).items():
        headed_parts += [(heading, part) for part in parts]

    renderer = _PartRenderer(findings.study)
    rendered: dict[str, list[TemplateFields]] = {}
    for heading, part in track(headed_parts, progress, "Writing the report"):
        rendered.setdefault(heading, []).append(renderer.render(part))
    page = _fill_template(findings, rendered)

    folder = report_folder(out)
    all_parts = [part for _, part in headed_parts]
    write_tables(folder / "tables.xlsx", workbook_sheets(findings, all_parts))
    _remove_earlier_figures(folder)
    for name, content in renderer.figure_files.items():
        with replacing(folder / name) as file:
            file.write(content)
    with replacing(out) as file:
        file.write(page.encode())
    return folder


def _fill_template(
    findings: Findings, rendered: dict[str, list[TemplateFields]]
) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    return templates.get_template("report.html.jinja").render(
        study_title=findings.study.kind.title,
        sections=rendered,
        summary=[line for line in findings.summary() if line != SYNTHETIC_NOTICE],
        notice=SYNTHETIC_NOTICE if findings.study.protocol.synthetic else "",
        legend=difference_legend(),
        version=__version__,
        today=date.today(),
    )


def _remove_earlier_figures(folder: Path) -> None:
    """An earlier report may have had other figures. A user's own files stay."""
    for path in folder.glob("figure-[0-9][0-9]-*"):
        plot_name = path.stem.split("-", 2)[-1]
        if path.suffix in (".png", ".svg") and plot_name in get_args(PlotName):
            path.unlink()


class _PartRenderer:
    """Turns parts into the template's fields, numbering figures as they come."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._figures = 0
        self.figure_files: dict[str, bytes] = {}

    def render(self, part: Part) -> TemplateFields:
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
            return self._render_examples(part)
        return self._render_plot(part)

    def _render_plot(self, plot: Plot) -> TemplateFields:
        figure = plot.draw()
        if self._study.protocol.synthetic:  # the files travel without the report
            corner = (0.995, 0.005)
            figure.text(
                *corner, "Synthetic sample", ha="right", va="bottom", size=6, color=GREY
            )
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 2})
        # Laying out is most of the work, and once is enough.
        figure.set_layout_engine("none")
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})

        self._figures += 1
        stem = f"figure-{self._figures:02}-{plot.name}"
        self.figure_files[f"{stem}.png"] = png.getvalue()
        self.figure_files[f"{stem}.svg"] = svg.getvalue()
        return {
            "kind": "figure",
            "number": self._figures,
            "caption": plot.caption,
            "picture": _data_url("svg+xml", svg.getvalue()),
            "inches": figure.get_figwidth(),
        }

    def _render_examples(self, examples: Examples) -> TemplateFields:
        pictures = []
        for heading, case in examples.cases:
            pixels = example_picture(self._study, case)
            if pixels is None:
                continue
            jpeg = io.BytesIO()
            Image.fromarray(pixels).save(jpeg, "jpeg", quality=JPEG_QUALITY)
            picture = _data_url("jpeg", jpeg.getvalue())
            pictures.append((heading, caption(self._study, case), picture))
        withheld = len(examples.cases) - len(pictures)
        return {
            "kind": "examples",
            "pictures": pictures,
            "withheld": count(withheld, "example") if withheld else "",
        }


def _data_url(image_type: str, content: bytes) -> str:
    return f"data:image/{image_type};base64,{b64encode(content).decode()}"
