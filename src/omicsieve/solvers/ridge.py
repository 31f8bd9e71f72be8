"""Ridge regression on the first columns of a matrix, for every number of them at once."""

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints


def fit_prefixes(values: Floats, targets: Floats, penalties: Floats, widths: Ints) -> Floats:
    """Minimise the squared error plus `sum(penalties * weights**2)` on the first `width` columns.

    Returns coefficients by width, target and column, with the unpenalised intercept first.
    """
    from scipy.linalg import lapack

    design = np.ones((len(values), widths[-1] + 1))
    design[:, 1:] = values[:, : widths[-1]]
    gram = design.T @ design
    gram.ravel()[len(gram) + 1 :: len(gram) + 1] += penalties[: widths[-1]] + 1e-9
    # The leading rows of a Cholesky factor's inverse serve every narrower fit too.
    whiten = lapack.dtrtri(lapack.dpotrf(gram, lower=True)[0], lower=True)[0]
    terms = (whiten @ (design.T @ targets))[:, :, None] * whiten[:, None, :]
    return np.asarray(terms.cumsum(axis=0)[widths])
