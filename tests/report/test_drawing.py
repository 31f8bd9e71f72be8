"""The files of a figure."""

import re

import pandas as pd
import pytest

from omicsieve.document.page import Figure
from omicsieve.report.drawing import SMALL_FONT, figure_files


def labelled(text):
    def draw(data, ax):
        ax.figure.colorbar(ax.imshow(data), ax=ax)
        ax.set_xlabel(text)

    return Figure("name", "Title", "", pd.DataFrame([[1, 2]]), draw)


@pytest.mark.parametrize("text", ["TNF-α −1", "Łódź Белок"])
def test_letters_outside_the_small_font_are_drawn_too(text):
    files = figure_files({}, labelled(text))
    assert b"LastResort" not in files["svg"] + files["pdf"]
    assert b"/Type3" not in files["pdf"]
    assert b"LastResort" in figure_files({}, labelled(f"{text} 白"))["pdf"]


def test_usual_text_needs_only_the_small_font(caplog):
    with caplog.at_level("DEBUG", "matplotlib.backends.backend_pdf"):
        figure_files({}, labelled("TNF-α ≤ 5 µg, R² −1…"))
    assert set(re.findall(r"DejaVu[\w-]*\.ttf", caplog.text)) == {SMALL_FONT.name}


def test_the_layout_does_not_depend_on_the_users_choice_of_engine():
    figure = labelled("x")
    assert figure_files({"figure.autolayout": True}, figure) == figure_files({}, figure)
