"""The Agreement step's page: the report's own parts, with one sentence first."""

from collections.abc import Iterator
from functools import partial

from napari_dental.agreement.result import Agreement
from napari_dental.report.agreement_figures import heat_map
from napari_dental.report.drawn import Heading, Note, WindowPart
from napari_dental.report.parts import Plot


def has_figures(agreement: Agreement) -> bool:
    """Whether any photo has been read twice, by two examiners or on a re-test."""
    return agreement.own.fleiss_kappa.n > 0 or bool(agreement.own.retests)


def agreement_page(agreement: Agreement) -> Iterator[WindowPart]:
    yield agreement.headline
    caption = (
        "Each pair of examiners, from 0 to 1 (perfect). The diagonal is an examiner's "
        "own re-test, if any. Click a square to see the photos on which the two differ."
    )
    yield Plot("agreement", caption, partial(heat_map, agreement))
    yield " ".join(agreement.notes)
    yield Heading("The figures in full")
    yield Note(
        "The 95% interval is in brackets. Rest the mouse on a statistic to read what "
        "it means and what counts as good."
    )
    yield from agreement.tables().values()
    yield Heading("Who gave which grade")
    yield Note(
        "Each row is a grade that the examiner gave. The columns count the grades "
        "that the other gave to those photos."
    )
    yield from agreement.cross_tables().values()
