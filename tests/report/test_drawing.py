"""The files of a figure."""

import re

import pandas as pd
import pytest

from omicsieve.document.page import Figure
from omicsieve.report.drawing import figure_files


def labelled(text):
    def draw(data, ax):
        ax.figure.colorbar(ax.imshow(data), ax=ax)
        ax.set_xlabel(text)

    return Figure("name", "Title", "", pd.DataFrame([[1, 2]]), draw)


@pytest.mark.parametrize(("text", "fonts"), [("TNF-α −1", 1), ("Łódź Белок", 2)])
def test_only_unusual_letters_need_the_whole_font(text, fonts):
    files = figure_files({}, labelled(text))
    assert b"LastResort" not in files["svg"] + files["pdf"]
    assert b"/Type3" not in files["pdf"]
    sizes = re.findall(rb"/FontBBox \[[^]]*]", files["pdf"])
    assert len(set(sizes)) == fonts


def test_the_layout_does_not_depend_on_the_users_choice_of_engine():
    figure = labelled("x")
    assert figure_files({"figure.autolayout": True}, figure) == figure_files({}, figure)
