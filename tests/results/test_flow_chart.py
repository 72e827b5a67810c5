from matplotlib.backends.backend_agg import FigureCanvasAgg

from napari_dental.report.charts import flow
from napari_dental.report.parts import FlowStage


def test_long_words_with_dollar_signs_stay_text_and_inside_the_chart():
    reason = "excluded: cost $\\x or $9, " + "and the photo is out of focus " * 6
    name = "Caries Finder $\\x or $9, second edition scored against a reference"
    figure = flow([FlowStage("Photos", 5, {}), FlowStage(name, 3, {reason: 2})])
    FigureCanvasAgg(figure).draw()
    texts = [each for each in figure.axes[0].texts if "$9" in each.get_text()]
    stage, reasons = (text.get_window_extent() for text in texts)
    assert not stage.overlaps(reasons)
    for corner in (*stage.corners(), *reasons.corners()):
        assert figure.bbox.contains(*corner)
