"""The verbs that analyse a study.

Those that need scikit-learn or matplotlib import them as they run, which takes seconds.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pandas import DataFrame

from napari_dental.agreement.reference import references
from napari_dental.agreement.result import Agreement
from napari_dental.agreement.saved_analysis import saved_analysis
from napari_dental.agreement.spreadsheets import analyse_table
from napari_dental.api.arguments import PathLike, StudyLike, as_study, warn_of
from napari_dental.api.results import Results
from napari_dental.core.result_table import ResultTable
from napari_dental.core.study_kind import SMILE
from napari_dental.errors import UserError
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.subgroups import subgroups
from napari_dental.progress import Progress, silent
from napari_dental.report import tables
from napari_dental.report.evaluation import evaluate_study
from napari_dental.report.summaries import detection_summary
from napari_dental.study import Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE


def measure_agreement(
    source: StudyLike,
    *,
    scale: str | None = None,
    grouping: str | None = None,
    examiners: Sequence[str] = (),
    mapping: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Results[Agreement]:
    """Measure how far the examiners agree, on grades and on outlines.

    Parameters
    ----------
    source : Study, str or Path
        A study, or a table with a photo column and a column for each examiner.
    scale, examiners, mapping : optional
        For a table, as in `import_readings`.
    grouping : str, optional
        Give the figures on this grouping's classes, such as "iccms".
    progress : callable, optional

    Returns
    -------
    Results

    Examples
    --------
    >>> import napari_dental as dental
    >>> agreement = dental.measure_agreement("napari-dental-demo/study")
    >>> print(agreement.summary)
    The 4 examiners' agreement on 60 photos is ...
    >>> len(agreement.tables["Pairs, ICDAS codes"])
    6
    """
    if isinstance(source, Study) or Path(source).is_dir():
        if scale or examiners or mapping:
            raise UserError("scale, examiners and mapping are for tables, not studies.")
        study = as_study(source)
        agreement = saved_analysis(study, progress, grouping=grouping)
        notes = _notes_on(study, agreement.notes)
    else:
        agreement = analyse_table(
            Path(source), scale, mapping, examiners=examiners, grouping=grouping
        )
        notes = agreement.notes
    return Results(agreement.headline, notes, agreement.tables().values(), agreement)


def reference_grades(study: StudyLike, *, progress: Progress = silent) -> DataFrame:
    """Give each photo's reference: a decision if there is one, else the consensus.

    Parameters
    ----------
    study : Study, str or Path
    progress : callable, optional

    Returns
    -------
    pandas.DataFrame
        For each photo: its `patient`, its `grade` in the main grouping, the `source`
        of that grade, `why` it has none if it has none, its `full_grade` on the study's
        own scale, and what that was `reached_by`.

    Examples
    --------
    >>> import napari_dental as dental
    >>> grades = dental.reference_grades("napari-dental-demo/study")
    >>> sorted(grades["grade"].dropna().unique())
    ['cavitated', 'non-cavitated', 'sound']
    """
    study = as_study(study)
    found = references(study, progress)
    warn_of(found.problems)
    rows = []
    for photo in study.cases():
        row = {"photo": photo.name, "patient": photo.patient}
        reference = found.by_photo.get(photo.id)
        if reference is None:
            row["why"] = found.left_out[photo.id]
        elif reference.grade is None:
            row["why"] = "disputed (tie on class)"
        else:
            row["grade"] = study.scale.grouped().name_of(reference.grade)
            row["source"] = reference.source
        full = found.grades.get(photo.id)
        if full:
            row["full_grade"] = study.scale.names[full.grade]
            row["reached_by"] = full.reached_by
        rows.append(row)
    columns = ["photo", "patient", "grade", "source", "why", "full_grade", "reached_by"]
    return DataFrame(rows, columns=columns)


def evaluate(
    study: StudyLike,
    *,
    model: str | None = None,
    by: str | None = None,
    progress: Progress = silent,
) -> Results[ModelEvaluation]:
    """Score one of a study's models against the reference.

    Parameters
    ----------
    study : Study, str or Path
    model : str, optional
        Its name. By default it is the study's detector or CNN, or else its first model.
    by : str, optional
        A column of the photo table, or "tooth type". It adds a table of its groups.
    progress : callable, optional

    Returns
    -------
    Results

    Examples
    --------
    >>> import napari_dental as dental
    >>> scores = dental.evaluate("napari-dental-demo/study")
    >>> scores.tables["Sensitivity by grade"]["Grade"].tolist()[:2]
    ['non-cavitated', 'cavitated']
    >>> scores.details.headline.photos
    60
    """
    study = as_study(study)
    evaluation = evaluate_study(study, progress, model=model)
    warn_of(evaluation.unreadable)
    shown = tables.evaluation_tables(evaluation)
    if by:
        shown.append(tables.subgroups_table(subgroups(evaluation, by)))
    return Results(
        detection_summary(evaluation),
        _notes_on(study, evaluation.notes),
        shown,
        evaluation,
    )


def train(study: StudyLike, *, progress: Progress = silent) -> Results[Any]:
    """Train the grader, and test it on patients that it has not seen.

    A caries study also gets the classifiers of Duong et al., and a smile study its CNN.
    The settings are the study's own; change them with ``study.amend(folds=5)``.

    Parameters
    ----------
    study : Study, str or Path
    progress : callable, optional

    Returns
    -------
    Results
        Its `details` are those of the classifiers or the CNN, where they were trained,
        and else the grader's.

    Examples
    --------
    >>> import napari_dental as dental
    >>> classifiers = dental.train("napari-dental-demo/study")
    >>> "SVM" in classifiers.tables["End to end"]["Classifier"].tolist()
    True
    """
    from napari_dental.learning.grader_training import train_grader
    from napari_dental.report import grader_section

    study = as_study(study)
    grader = train_grader(study, progress)
    warn_of(grader.unreadable)
    if study.kind is SMILE:
        others = _train_smile_cnn(study, progress)
    else:
        others = _train_classifiers(study, progress)
    summary = grader_section.grader_summary(grader, study.scale)
    return Results(
        f"{summary} {others.summary}".strip(),
        _notes_on(study, [*grader.notes, *others.notes]),
        [
            grader_section.matrix_table(grader),
            *grader_section.grader_tables(grader, study.scale),
            *others.tables,
        ],
        others.details or grader,
    )


class _BesideTheGrader(NamedTuple):
    """The parts of `Results` that the classifiers or the smile CNN add."""

    summary: str
    notes: list[str]
    tables: Iterable[ResultTable]
    details: object


def _train_classifiers(study: Study, progress: Progress) -> _BesideTheGrader:
    from napari_dental.learning.papers_classifiers import train_papers_classifiers
    from napari_dental.report import classifier_tables

    evaluation, training, why_none = train_papers_classifiers(study, progress)
    if not (evaluation and training):
        return _BesideTheGrader("", [why_none] if why_none else [], [], None)
    views = training.views
    descriptions = [f"{title}. {training.describe(views[title])}" for title in views]
    return _BesideTheGrader(
        classifier_tables.training_summary(training),
        [*descriptions, *evaluation.notes, *training.notes],
        [classifier_tables.metrics(title, views[title].by_title) for title in views],
        training,
    )


def _train_smile_cnn(study: Study, progress: Progress) -> _BesideTheGrader:
    from napari_dental.learning.smile_training import retrain
    from napari_dental.report.smile import training_summary
    from napari_dental.smile.evaluation import evaluate_smiles

    _, classifier = retrain(study, progress)
    evaluation = evaluate_smiles(study, classifier, progress)
    return _BesideTheGrader(
        training_summary(evaluation, progress),
        evaluation.notes,
        tables.evaluation_tables(evaluation),
        evaluation,
    )


def write_report(
    study: StudyLike, out: PathLike, *, progress: Progress = silent
) -> Path:
    """Write the report, and beside it a folder with its tables and figures.

    Detection and training are run first where they have not been.

    Parameters
    ----------
    study : Study, str or Path
    out : str or Path
        An .html file, or a .docx file for Word.
    progress : callable, optional

    Returns
    -------
    Path
        The report.

    Examples
    --------
    >>> import napari_dental as dental
    >>> dental.write_report("napari-dental-demo/study", "report.html").name
    'report.html'
    """
    from napari_dental.report import page
    from napari_dental.report.findings import gather

    out = Path(out)
    page.check_name(out)
    findings = gather(as_study(study), progress)
    warn_of(findings.unreadable)
    page.write_report(findings, out, progress)
    return out


def _notes_on(study: Study, notes: Sequence[str]) -> list[str]:
    """The notes, led by a warning where the study is the synthetic sample."""
    if study.protocol.synthetic:
        return [SYNTHETIC_NOTICE, *notes]
    return list(notes)
