"""A study's agreement is kept, and is never another than a fresh one would be."""

import pytest

from napari_dental.agreement import analysis
from napari_dental.agreement.saved_analysis import saved_analysis
from napari_dental.study import Reading


def test_the_command_prints_the_same_again_without_analysing(sample, cli, monkeypatch):
    first = cli("agreement", sample.folder).stdout
    monkeypatch.setattr(analysis, "analyse", lambda *_, **__: pytest.fail("again"))
    assert cli("agreement", sample.folder).stdout == first


def test_a_grouping_and_a_new_reading_each_get_their_own_figures(sample):
    whole = saved_analysis(sample)
    grouped = saved_analysis(sample, grouping="iccms")
    assert len(grouped.own.grades) < len(whole.own.grades)

    reading = Reading(examiner="Eve", status="done", grade=0)
    sample.readings.save(sample.cases()[0].id, reading, replacing=None)
    assert saved_analysis(sample).examiners == ["Eve", *whole.examiners]
