"""Raw mass spectra, each on an m/z axis of its own."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from threading import Lock
from typing import Any

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.features import Features, objects
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Floats, Ints

SPECTRUM = "spectrum"  # the id of a block's one column

_LEAST_PROFILE_POINTS = 50
_MEMO_LOCK = Lock()


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Intensities on an ascending axis. The points of a `centroided` one are its peaks."""

    name: str
    mz: Floats
    intensity: Floats
    centroided: bool
    _memos: dict[str, dict[Hashable, Any]] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(name: str, mz: object, intensity: object, centroided: bool | None = None) -> Spectrum:
        """Checked and sorted. A point without an intensity is left out, and the spacing of the
        points shows whether they are centroids unless that is stated."""
        axis, heights = np.asarray(mz, np.float64), np.asarray(intensity, np.float64)
        if axis.ndim != 1 or axis.shape != heights.shape:
            raise InputError(
                f"The spectrum {name!r} has {axis.size:,} m/z values but {heights.size:,} "
                "intensities. Export it again."
            )
        if not (np.isfinite(axis).all() and (axis >= 0).all()) or np.isinf(heights).any():
            raise InputError(
                f"The spectrum {name!r} has a missing or negative m/z, or an infinite value. "
                "Correct or remove those points."
            )
        if (gaps := np.isnan(heights)).any():
            axis, heights = axis[~gaps], heights[~gaps]
        if (np.diff(axis) <= 0).any():
            axis, places, repeats = np.unique(axis, return_inverse=True, return_counts=True)
            heights = np.bincount(places, heights) / repeats
        if centroided is None:
            centroided = not is_profile_axis(axis)
        if centroided:
            axis, heights = axis[heights > 0], heights[heights > 0]
        return Spectrum(name, axis, np.ascontiguousarray(heights), centroided)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the memos, which would change a journal's hash and be sent to every worker.
        return Spectrum, (self.name, self.mz, self.intensity, self.centroided)

    @property
    def is_empty(self) -> bool:
        if len(self.mz) == 0 or self.centroided:
            return len(self.mz) == 0
        return bool(self.intensity.min() == self.intensity.max())

    def remembered[Value](
        self, topic: str, most: int, key: Hashable, make: Callable[[], Value]
    ) -> Value:
        """Memoise `make()`, which must depend on this spectrum and `key` alone. Each topic caches
        its `most` latest results."""
        memo = self._memos.setdefault(topic, {})
        value = memo.get(key)
        if value is None:
            value = make()
            with _MEMO_LOCK:
                memo[key] = value
                if len(memo) > most:
                    del memo[next(iter(memo))]
        return value


def is_profile_axis(mz: Floats) -> bool:
    """A detector samples at steps that hardly change from one to the next; peaks lie anywhere."""
    # An axis that was written with few decimals is even only over longer strides.
    return _is_even(mz, 0.21) or _is_even(mz[::16], 0.1)


def _is_even(mz: Floats, slack: float) -> bool:
    steps = np.diff(mz)
    alike = np.abs(np.diff(steps)) < slack * steps[1:]
    return len(mz) >= _LEAST_PROFILE_POINTS and bool(alike.mean() > 0.75)


class SpectraBlock(Block):
    """One `Spectrum` per sample, in a single column. Features exist only after its steps."""

    holds_numbers = is_table = False

    @staticmethod
    def of(spectra: Iterable[Spectrum], name: str = "data") -> SpectraBlock:
        storage = objects(spectra)[:, None]
        return SpectraBlock(name, storage, Features(objects([SPECTRUM])), "spectra")

    def numbers(self, columns: Ints | None = None) -> Array:
        raise InputError(
            f"The block {self.name!r} holds raw spectra, which have no features until peaks are "
            "learnt from training rows. Use discover or rank, or give a table of peaks with "
            f"{option('assay', 'abundance')}.",
            about="assay",
        )

    def sample_keys(self, columns: Ints) -> list[bytes]:
        spectra = self.storage[self.row_numbers, 0]
        pairs = zip(spectra, self.measured, strict=True)
        return [_key(spectrum) if measured else b"" for spectrum, measured in pairs]

    def conform(self, wanted: Features, columns: Ints) -> Array:
        return self.copy_values()


def _key(spectrum: Spectrum) -> bytes:
    """Empty spectra are equal, but do not count as duplicates."""
    if spectrum.is_empty:
        return spectrum.name.encode()
    return spectrum.remembered(
        "key", 1, None, lambda: sha256(spectrum.intensity.astype(np.float32).data).digest()
    )
