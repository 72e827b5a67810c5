"""Methods says when the non-inferiority margin was set, as the dialog promises."""

from datetime import date

from studies import make_study, read

from napari_dental.report.findings import gather
from napari_dental.report.methods.margin import when_set
from napari_dental.report.methods.paragraphs import methods
from napari_dental.study.history.undoing import last_undoable, undo


def sentence(points, order):
    return (
        f"The non-inferiority margin of {points} percentage points was set on "
        f"{date.today():%d %b %Y}, {order} the first reading was saved."
    )


def test_a_margin_is_set_before_or_after_the_first_reading(tmp_path):
    study = make_study(tmp_path, scale="binary", detector="threshold")
    assert when_set(study) == []

    study.amend(non_inferiority_margin=0.1)
    read(study, "Ana", study.cases()[0])
    study.amend(folds=3)
    assert sentence(10, "before") in " ".join(methods(gather(study)))

    study.amend(non_inferiority_margin=0.2)
    assert when_set(study) == [sentence(20, "after")]

    undo(study, last_undoable(study))
    assert when_set(study) == [sentence(10, "after")]


def test_a_margin_that_was_edited_by_hand_has_no_date(tmp_path):
    study = make_study(tmp_path, scale="binary")
    study.amend(non_inferiority_margin=0.1)
    rules = study.folder / "study.toml"
    rules.write_text(rules.read_text().replace("margin = 0.1", "margin = 0.3"))
    study.reload_protocol()

    assert when_set(study) == [
        "The study's history does not record when the non-inferiority margin of 30 "
        "percentage points was set."
    ]
