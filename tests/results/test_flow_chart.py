from matplotlib.backends.backend_agg import FigureCanvasAgg

from napari_dental.report.charts import flow
from napari_dental.report.parts import FlowStage


def test_a_long_reason_with_dollar_signs_stays_text_and_inside_the_chart():
    reason = "excluded: cost $\\x or $9, " + "and the photo is out of focus " * 6
    figure = flow([FlowStage("Photos", 5, {}), FlowStage("Read", 3, {reason: 2})])
    FigureCanvasAgg(figure).draw()
    (text,) = [each for each in figure.axes[0].texts if "$9" in each.get_text()]
    assert all(figure.bbox.contains(*at) for at in text.get_window_extent().corners())
