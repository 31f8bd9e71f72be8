"""The look that all figures share."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colour-blind safe set, extended with three of Paul Tol's.
COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
    "#56B4E9", "#000000", "#882255", "#999933", "#332288",
)  # fmt: skip
MARKERS = "os^DvPX<>*"
ACCENT, CONTRAST, GREY, INK = COLOURS[0], COLOURS[1], "#8A929A", "#1F2933"


def styled() -> AbstractContextManager[None]:
    import matplotlib
    from cycler import cycler

    settings: Any = {
        # Users' labels may hold dollar signs, which must not start a formula.
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "font.size": 9,
        "font.family": "DejaVu Sans",
        "axes.titley": 1.0,  # Otherwise each drawing measures all labels to place the title.
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.prop_cycle": cycler(color=list(COLOURS)),
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "svg.hashsalt": "omicsieve",
        "pdf.fonttype": 42,
    }
    return matplotlib.rc_context(settings)


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def marker(number: int) -> str:
    return MARKERS[(number + number // len(MARKERS)) % len(MARKERS)]


def dashes(number: int) -> str:
    return ("-", "--", "-.", ":")[number % 4]


def short(label: object, most: int = 26) -> str:
    """A user's text, printable and short enough for an axis or a legend."""
    text = "".join(char if char.isprintable() else " " for char in str(label))
    return text if len(text) <= most else f"{text[: most - 8]}…{text[-7:]}"


def with_id(symbol: object, feature: str) -> str:
    """A feature's symbol with its id, or the id alone."""
    known = isinstance(symbol, str) and symbol not in ("", feature)
    return f"{symbol} ({feature})" if known else feature


def short_apart(labels: Iterable[object], most: int) -> list[str]:
    """Like `short`, but labels that would look alike show the part in which they differ."""
    texts = [str(label) for label in labels]
    shown = [short(text, most) for text in texts]
    for alike in set(shown):
        own = {text for text, label in zip(texts, shown, strict=True) if label == alike}
        shared = _shared_length(own) if len(own) > 1 else 0
        for place in (place for place, text in enumerate(texts) if shared and text in own):
            start = max(shared - most // 2, 0)
            part = texts[place][start:]
            shown[place] = short(f"…{part[: most - 2]}{'…' * (len(part) > most - 2)}", most)
    return shown


def _shared_length(texts: set[str]) -> int:
    """How many characters all the texts start with."""
    columns = enumerate(zip(*texts, strict=False))
    return next((n for n, letters in columns if len(set(letters)) > 1), min(map(len, texts)))


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[object], **settings: Any) -> None:
    """Above the axes, where it covers no data."""
    texts = short_apart(labels, 34)
    columns = max(min(len(texts), 56 // (max(map(len, texts), default=0) + 6)), 1)
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": columns, "borderaxespad": 0.2}
    ax.legend(handles, texts, **{"columnspacing": 1.2, "handletextpad": 0.4, **place, **settings})
