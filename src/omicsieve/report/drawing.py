"""Draws a figure as SVG and as PDF."""

import io
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from omicsieve.document.page import Figure
from omicsieve.document.style import styled

# Each PDF embeds the letters that it uses. Cutting them from the whole of DejaVu Sans takes longer
# than drawing, so the usual letters come from this part of it, and only others from the whole.
SMALL_FONT = Path(__file__).with_name("font") / "DejaVuSans-part.ttf"


def figure_files(settings: Any, figure: Figure) -> dict[str, bytes]:
    """Each file's content by its suffix. `settings` are the user's, for Matplotlib."""
    import matplotlib.figure
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    files = {}
    with matplotlib.rc_context(settings), styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        matplotlib.rcParams["font.family"] = [_small_font(), *matplotlib.rcParams["font.family"]]
        matplotlib.rcParams["figure.autolayout"] = False
        matplotlib.rcParams["figure.constrained_layout.use"] = False
        canvas = matplotlib.figure.Figure(figure.size, dpi=72)
        FigureCanvasSVG(canvas)
        canvas.set_layout_engine(engine := ConstrainedLayoutEngine())
        figure.draw(figure.data, ax := canvas.add_subplot())
        if (key := ax.get_legend()) is not None and len(key.get_texts()) > 3:
            # A long legend adds to the figure, and takes nothing from the axes.
            inches = key.get_window_extent().height / canvas.dpi
            canvas.set_figheight(canvas.get_figheight() + max(inches - 0.4, 0))
        engine.execute(canvas)
        # A figure that kept its layout engine would be drawn once more for each file.
        canvas.set_layout_engine(None)
        for suffix, undated in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
            canvas.savefig(buffer := io.BytesIO(), format=suffix, metadata=undated, dpi=200)
            files[suffix] = buffer.getvalue()
    return files


@cache
def _small_font() -> str:
    """The name by which Matplotlib finds it."""
    from matplotlib.font_manager import FontEntry, fontManager

    entry = FontEntry(str(SMALL_FONT), name=SMALL_FONT.stem, weight=400, size="scalable")
    fontManager.ttflist.append(entry)
    return entry.name
