"""Peaks of a chromatogram, which are known by their mass and retention time."""

import re
from collections.abc import Mapping

import numpy as np

from omicsieve.data.features import Features, objects
from omicsieve.runtime.arrays import Bools, Floats, Ints, Objects

# Mass to charge, retention time and collision cross section, with the decimals that an id keeps.
AXES = {"mz": 5, "rt": 3, "ccs": 1}

_NUMBER = r"(\d+(?:\.\d+)?)"
_ID = re.compile(rf"mz{_NUMBER}(?:_rt{_NUMBER})?(?:_ccs{_NUMBER})?")
_LEAST_MASS_ERROR, _RELATIVE_MASS_ERROR = 0.005, 10e-6
_SHARE_OF_RANGE = 0.02  # of the last retention time, in whichever unit
_WEIGHT_OF_MASS = 0.2  # Among peaks whose masses agree, the time says more.
_CLEARLY_NEARER = 2
_FEWEST_FOR_DRIFT = 10


def peak_ids(places: Mapping[str, Floats]) -> Objects:
    """Ids such as mz122.0473_rt6.68. They hold the place, so any table that has them can match."""
    parts = [
        [f"{axis}{value:.{decimals}f}".rstrip("0").rstrip(".") for value in places[axis].tolist()]
        for axis, decimals in AXES.items()
        if axis in places
    ]
    return objects(map("_".join, zip(*parts, strict=True)))


def is_peak(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def with_isomer_gaps(features: Features) -> Features:
    """Notes how far each peak is from the next of its mass. A model that keeps only a few peaks
    would otherwise take that neighbour for one that a new table lacks."""
    places = _places(features.ids)
    tolerance = _tolerance(places)
    one, other = _same_mass(places, places)
    one, other = one[one != other], other[one != other]
    gaps = np.full(len(features), np.inf)
    np.minimum.at(gaps, one, _distance(places[one], places[other], tolerance))
    near = gaps < 2 * _CLEARLY_NEARER
    return features.with_detail("isomer_gap", np.where(near, gaps.round(3), np.array(None)))


def named_like_peaks(own: Features, wanted: Features) -> Features:
    """`own`, where each peak that is plainly one of `wanted` has that one's id."""
    if not any(map(is_peak, wanted.ids[:100])):
        return own
    same = own.positions(wanted.ids)
    if (same >= 0).all():
        return own
    theirs, mine = _places(wanted.ids), _places(own.ids)
    tolerance = _tolerance(np.vstack([theirs, mine]))
    left, right = _same_mass(theirs, mine)
    mine[:, 1] -= _drift(theirs[left], mine[right], left, right, tolerance)
    distance = _distance(theirs[left], mine[right], tolerance)
    gaps = np.array([np.inf if gap is None else gap for gap in wanted.detail("isomer_gap")])
    plain = (distance <= 1) & (distance * (1 + _CLEARLY_NEARER) < gaps[left])
    plain &= _is_clearly_nearest(left, distance) & _is_clearly_nearest(right, distance)
    plain &= (same[left] < 0) & ~np.isin(right, same)
    ids = own.ids.copy()
    ids[right[plain]] = wanted.ids[left[plain]]
    return Features(ids, own.details)


def _places(ids: Objects) -> Floats:
    """A row for each id, with NaN on any axis that it lacks."""
    absent = ("nan",) * len(AXES)
    found = map(_ID.fullmatch, ids)
    return np.array([match.groups("nan") if match else absent for match in found], np.float64)


def _mass_error(masses: Floats) -> Floats:
    return np.maximum(_LEAST_MASS_ERROR, _RELATIVE_MASS_ERROR * masses)


def _tolerance(places: Floats) -> Floats:
    """On each axis but the mass."""
    return np.asarray(_SHARE_OF_RANGE * np.fmax.reduce(places[:, 1:], initial=1e-9))


def _same_mass(left: Floats, right: Floats) -> tuple[Ints, Ints]:
    """Every pair of rows whose masses agree."""
    order = np.argsort(right[:, 0])
    masses, error = right[order, 0], _mass_error(left[:, 0])
    first = np.searchsorted(masses, left[:, 0] - error)
    counts = np.searchsorted(masses, left[:, 0] + error, side="right") - first
    counts[np.isnan(error)] = 0
    offsets = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(np.arange(len(left)), counts), order[np.repeat(first, counts) + offsets]


def _distance(left: Floats, right: Floats, tolerance: Floats) -> Floats:
    """In tolerances, on the axis where that is most. An axis that only one side has is endless."""
    others = np.abs(left[:, 1:] - right[:, 1:]) / tolerance
    others[np.isnan(left[:, 1:]) != np.isnan(right[:, 1:])] = np.inf
    mass = np.abs(left[:, 0] - right[:, 0]) / _mass_error(left[:, 0])
    return np.asarray(np.fmax(_WEIGHT_OF_MASS * mass, np.fmax.reduce(others, axis=1)))


def _drift(theirs: Floats, mine: Floats, left: Ints, right: Ints, tolerance: Floats) -> float:
    """How much later the new peaks elute, if those that have no isomer agree on that."""
    alone = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    shifts = (mine[:, 1] - theirs[:, 1])[alone]
    if len(shifts) < _FEWEST_FOR_DRIFT:
        return 0.0
    usual = float(np.median(shifts))
    return usual if np.median(np.abs(shifts - usual)) < tolerance[0] else 0.0


def _is_clearly_nearest(peaks: Ints, distance: Floats) -> Bools:
    """For each pair, whether every other pair of the same peak is much further apart."""
    order = np.lexsort((distance, peaks))
    peaks, distance = peaks[order], distance[order]
    is_first = np.diff(peaks, prepend=-1) != 0
    runner_up = np.where(np.roll(is_first, -1), np.inf, np.roll(distance, -1))
    clear = np.empty(len(order), np.bool_)
    clear[order] = is_first & (_CLEARLY_NEARER * distance < runner_up)
    return clear
