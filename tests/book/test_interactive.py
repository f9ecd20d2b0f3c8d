"""An interactive figure on its own, as a notebook shows it."""

import io

import numpy as np
from matplotlib.image import imread

from lrlib import plots


def moving_dot():
    canvas, axes = plots.figure()
    axes.set(xlim=(0, 4), ylim=(0, 4))

    def draw(x, place):
        axes.plot(x, {"low": 1, "<high>": 3}[place], "o", color="#ff0000", markersize=12)
        return f"x is {x}, and it's {place}"

    controls = plots.Slider("x", [1, 2, 3, 9], start=1), plots.Choice("Place", ["low", "<high>"])
    return plots.Interactive(canvas, draw, *controls, alt='A "red" dot'), axes


def red_centre(png):
    """Where the red pixels are, as fractions of the width and of the height from the bottom."""
    image = imread(io.BytesIO(png))
    rows, columns = np.nonzero((image[..., 0] > 0.9) & (image[..., 1] < 0.1))
    return columns.mean() / image.shape[1], 1 - rows.mean() / image.shape[0]


def test_the_keyboard_picks_the_frame_and_it_lies_on_the_axes(browser):
    figure, axes = moving_dot()
    tab = browser.new_page()
    tab.set_content(figure._repr_html_())
    tab.evaluate("addEventListener('keydown', key => key.preventDefault())")  # as JupyterLab does
    assert tab.locator(".readout").inner_text() == "x is 2, and it's low"
    tab.get_by_role("slider", name="x").press("ArrowRight")
    tab.get_by_role("combobox", name="Place").press("ArrowDown")
    assert tab.locator(".readout").inner_text() == "x is 3, and it's <high>"
    assert tab.get_by_role("slider").get_attribute("aria-valuetext") == "3"
    expected = (axes.transData - figure.figure.transFigure).transform((3, 3))
    seen = red_centre(tab.get_by_alt_text('A "red" dot').screenshot())
    np.testing.assert_allclose(seen, expected, atol=0.005)


def test_frames_leave_the_figure_as_it_was():
    figure, axes = moving_dot()
    still = imread(io.BytesIO(figure._repr_png_()))
    assert still.shape[1] == 2 * imread(io.BytesIO(figure.backdrop)).shape[1]
    assert axes.get_xlim() == (0, 4)
    assert figure.figure.png() == figure.backdrop
