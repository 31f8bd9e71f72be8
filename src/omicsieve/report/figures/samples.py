"""Strip plots of each marker by group, and the samples on two principal components."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.document.style import colour, legend, marker, short_apart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWN_AS_PIXELS = 1500


def markers_by_group(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has sample, group (categorical), and a column of standard scores for each marker."""
    values, groups = data.iloc[:, 2:].to_numpy(np.float64), data.iloc[:, 1].cat
    count, rows = len(groups.categories), np.arange(values.shape[1])
    height, rng, handles = 0.8 / count, np.random.default_rng(0), []
    ax.hlines(
        rows[1:] - 0.5, 0, 1, transform=ax.get_yaxis_transform(), color="#E4E8EC", linewidth=0.6
    )
    for code in range(count):
        own, centres = values[groups.codes == code], rows - 0.4 + height * (code + 0.5)
        places = centres + rng.uniform(-0.3, 0.3, own.shape) * height
        (points,) = ax.plot(
            own.ravel(),
            places.ravel(),
            marker(code),
            color=colour(code),
            markersize=2.8,
            markeredgewidth=0,
            alpha=0.6,
            rasterized=values.size > _DRAWN_AS_PIXELS,
        )
        medians = pd.DataFrame(own).median().to_numpy()
        ax.vlines(medians, centres - height / 2, centres + height / 2, color="black", zorder=3)
        handles.append(points)
    ax.set_yticks(rows, short_apart(data.columns[2:], 30))
    ax.set(xlabel="Standard deviations from the mean", ylim=(len(rows) - 0.5, -0.5))
    legend(ax, handles, list(groups.categories), markerscale=2)


def sample_map(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has sample, two components, and group (categorical)."""
    x, y, groups = data.iloc[:, 1], data.iloc[:, 2], data.iloc[:, 3].cat
    handles = [
        ax.plot(
            x[groups.codes == code],
            y[groups.codes == code],
            marker(code),
            color=colour(code),
            markersize=4.5,
            markeredgewidth=0,
            alpha=0.8,
            rasterized=len(data) > _DRAWN_AS_PIXELS,
        )[0]
        for code in range(len(groups.categories))
    ]
    ax.set(xlabel=x.name, ylabel=y.name)
    ax.locator_params(nbins=5)
    if len(handles) <= 12:
        legend(ax, handles, list(groups.categories))
