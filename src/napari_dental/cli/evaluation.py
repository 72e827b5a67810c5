"""The command that scores the detector."""

from typing import TYPE_CHECKING

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table
from napari_dental.cli.smile import score_smiles

if TYPE_CHECKING:
    from napari_dental.core.result_table import ResultTable

app = typer.Typer()


def titled_table(shown: "ResultTable", *captions: str) -> str:
    return (
        "\n".join(["", shown.title, *captions, table(shown.header, shown.text())])
        if shown.rows
        else ""
    )


@app.command()
def evaluate(folder: StudyFolder, as_json: AsJson = False) -> None:
    """Score the study's detector, or a smile study's CNN, against the reference."""
    from napari_dental.caries import evaluation
    from napari_dental.caries.peers import beside_examiners
    from napari_dental.report import tables
    from napari_dental.study import Study
    from napari_dental.study.protocol import SYNTHETIC

    if not (study := Study(folder)).scale.kind.has_outlines:
        score_smiles(study, as_json, retrain=False)
        return
    with progress_bar() as progress:
        scored = evaluation.evaluate(study, progress=progress)
        peers = beside_examiners(scored, progress)
    beside = {
        who: {side: tally.as_json() for side, tally in peer._asdict().items()}
        for who, peer in peers.items()
    }
    two_by_two = [
        titled_table(tables.confusion(title, predictions))
        for title, predictions in scored.two_by_two.items()
        if predictions.photos
    ]
    answer(
        as_json,
        scored.as_json() | {"against_other_examiners": beside},
        SYNTHETIC * scored.protocol.synthetic,
        tables.detection_summary(scored),
        titled_table(tables.disputes(scored)),
        titled_table(tables.outcomes(scored), tables.outcomes_sentence(scored)),
        *two_by_two,
        tables.TWO_BY_TWO,
        titled_table(tables.detection(scored), "Positive class: caries."),
        titled_table(tables.by_grade(scored)),
        titled_table(tables.by_origin(scored)),
        titled_table(tables.peers(peers)),
        *scored.notes,
        failures=scored.unreadable,
    )
