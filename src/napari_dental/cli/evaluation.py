"""The command that scores the detector."""

from typing import TYPE_CHECKING

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table
from napari_dental.cli.smile import show_smile_evaluation

if TYPE_CHECKING:
    from napari_dental.caries.evaluation import DetectorEvaluation
    from napari_dental.core.result_table import ResultTable

app = typer.Typer()


def titled_table(result: "ResultTable", *captions: str) -> str:
    """A table under a blank line, its title and any captions; empty with no rows."""
    if not result.rows:
        return ""
    return "\n".join(["", result.title, *captions, table(result.header, result.text())])


@app.command()
def evaluate(folder: StudyFolder, as_json: AsJson = False) -> None:
    """Score the study's detector, or a smile study's CNN, against the reference."""
    from napari_dental.report.evaluation import evaluate_study
    from napari_dental.report.summaries import detection_summary
    from napari_dental.smile.evaluation import SmileEvaluation
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        evaluation = evaluate_study(study, progress)
    if isinstance(evaluation, SmileEvaluation):
        summary = detection_summary(evaluation)
        show_smile_evaluation(evaluation, summary, evaluation.as_json(), as_json)
    else:
        _show_detector_evaluation(evaluation, as_json)


def _show_detector_evaluation(evaluation: "DetectorEvaluation", as_json: bool) -> None:
    from napari_dental.caries.evaluation import BY_PRESENCE_TITLE, OUTCOMES_TITLE
    from napari_dental.caries.peers import beside_examiners
    from napari_dental.report import summaries, tables
    from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

    with progress_bar() as progress:
        peers = beside_examiners(evaluation, progress)
    peers_json = {examiner: scored.as_json() for examiner, scored in peers.items()}
    data = evaluation.as_json() | {"against_other_examiners": peers_json}

    captions = {
        OUTCOMES_TITLE: [summaries.outcomes_sentence(evaluation)],
        tables.detection_table(evaluation).title: ["Positive class: caries."],
    }
    lines = [SYNTHETIC_NOTICE] if evaluation.protocol.synthetic else []
    lines.append(summaries.detection_summary(evaluation))
    for result in tables.evaluation_tables(evaluation, peers):
        lines.append(titled_table(result, *captions.get(result.title, [])))
        if result.title == BY_PRESENCE_TITLE:
            lines.append(summaries.TWO_BY_TWO_CAPTION)
    answer(as_json, data, *lines, *evaluation.notes, failures=evaluation.unreadable)
