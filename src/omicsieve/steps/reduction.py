"""A few linear combinations in place of the features: PCA, ICA and PLS."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.features import Features, objects
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import column_chunks
from omicsieve.stats.components import NEGLIGIBLE, principal_axes
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step
from omicsieve.steps.missing import Fill


@dataclass(frozen=True)
class Projection(FittedStep, kind="projection"):
    """A missing value counts as its feature's `centre`."""

    names: tuple[str, ...]
    centre: Floats
    weights: Floats  # a row per component

    fills_gaps = True

    def apply(self, values: Array, batches: Factor | None) -> Array:
        values = Fill(self.centre).apply(values, None)
        weights = self.weights.reshape(len(self.names), len(self.centre))
        components = np.empty((len(values), len(weights)), values.dtype)
        for rows in column_chunks(values.shape[1], len(values), 1 << 18):
            components[rows] = (values[rows[0] : rows[-1] + 1] - self.centre) @ weights.T
        return components

    def features(self, inputs: Features) -> Features:
        return Features(objects(self.names))

    def narrow(self, columns: Ints | None) -> Narrowed:
        if columns is None:
            return (self,), None
        names = tuple(self.names[j] for j in columns)
        return (replace(self, names=names, weights=self.weights[columns]),), None


class Reduction(Step):
    needs_whole_sample = True
    prefix: ClassVar[str]

    components: int = Field(10, ge=1, le=1000)
    scale: bool = True

    @abstractmethod
    def directions(self, cells: Array, count: int, training: Training) -> Floats:
        """At most `count` rows of weights for the centred `cells`."""

    def fit(self, training: Training) -> Projection:
        _, centre, variance = training.summary
        gains = (variance > 0) / (np.sqrt(variance + 1e-300) if self.scale else 1.0)
        floats = np.result_type(training.storage, np.float32)
        cells = Fill(centre).apply(training.storage[training.rows].astype(floats, copy=False), None)
        cells -= centre
        cells *= gains
        # A full set of components would span the training samples themselves.
        count = min(self.components, training.n_samples // 2, training.n_features)
        weights = self.directions(cells, count, training) if gains.any() else cells[:0]
        for row in weights:
            row *= np.sign(row[np.abs(row).argmax()])
        names = tuple(f"{self.prefix}{number + 1}" for number in range(len(weights)))
        return Projection(names, centre, weights * gains)


@STEPS.register
class Pca(Reduction):
    """The directions of most variance, named PC1, PC2 and so on. `scale` standardises the
    features first. There are at most half as many components as training samples."""

    name = "pca"
    title = "principal component analysis"
    source = "Hotelling H (1933). J Educ Psychol 24:417-441."
    prefix = "PC"

    def directions(self, cells: Array, count: int, training: Training) -> Floats:
        return principal_axes(cells, count)


@STEPS.register
class Ica(Reduction):
    """The principal components, rotated by FastICA with the log cosh contrast until they are as
    independent as can be. They are named IC1, IC2 and so on."""

    name = "ica"
    title = "independent component analysis"
    source = "Hyvärinen A (1999). IEEE Trans Neural Netw 10:626-634."
    prefix = "IC"

    def directions(self, cells: Array, count: int, training: Training) -> Floats:
        axes = principal_axes(cells, count)
        white = (axes.astype(cells.dtype) @ cells.T).astype(np.float64)
        spreads = white.std(axis=1, keepdims=True)
        return np.asarray(_unmix(white / spreads) @ (axes / spreads))


def _unmix(white: Floats) -> Floats:
    """FastICA does not converge on Gaussian sources, which is usual here and harmless: any
    rotation spans the same space. scikit-learn would warn of it in every fold."""
    rotation = np.eye(len(white))
    for _ in range(200):
        bent = np.tanh(rotation @ white)
        step = bent @ white.T / white.shape[1] - (1 - bent**2).mean(1, keepdims=True) * rotation
        left, _, right = np.linalg.svd(step)
        before, rotation = rotation, left @ right
        if np.abs((before * rotation).sum(axis=1)).min() > 1 - 1e-6:
            break
    return rotation


@STEPS.register
class Pls(Reduction):
    """The directions of most covariance with the outcome (class indicators, values or martingale
    residuals), named PLS1, PLS2 and so on. It is fitted again in every inner fold."""

    name = "pls"
    title = "partial least squares"
    source = "Wold S, Sjöström M, Eriksson L (2001). Chemom Intell Lab Syst 58:109-130."
    prefix = "PLS"
    uses_outcome = True

    components: int = Field(3, ge=1, le=1000)

    def directions(self, cells: Array, count: int, training: Training) -> Floats:
        """Deflates the covariances and not the matrix (Dayal and MacGregor 1997)."""
        covariances = (training.residuals.T.astype(cells.dtype) @ cells).astype(np.float64)
        rotations, loadings = np.zeros((2, count, cells.shape[1]))
        least = NEGLIGIBLE[cells.dtype] * np.vdot(covariances, covariances)
        for number in range(count):
            squares, vectors = np.linalg.eigh(covariances @ covariances.T)
            if squares[-1] <= least:
                return rotations[:number]
            weights = vectors[:, -1] @ covariances / np.sqrt(squares[-1])
            rotations[number] = weights - loadings[:number] @ weights @ rotations[:number]
            scores = cells @ rotations[number].astype(cells.dtype)
            loadings[number] = scores @ cells / (scores @ scores)
            covariances -= np.outer(covariances @ rotations[number], loadings[number])
        return rotations
