"""Whether a locked sensitivity, and a predicted five-year risk, hold in new samples.

Run: python -m benchmarks.clinical [PROTOCOL] [DRAWS]
"""

import sys

import numpy as np

import omicsieve as sv
from omicsieve.protocol.search import Search
from omicsieve.runtime.workers import one_thread

FEATURES, MARKERS, NEW = 300, 8, 2000


def two_classes(rng, n, effect, prevalence):
    y = np.arange(n) < prevalence * n
    values = rng.normal(8, 1, (n, FEATURES))
    values[:, :MARKERS] += effect * np.outer(y, (-1) ** np.arange(MARKERS))
    return sv.Cohort(values, 1 * y, positive=1)


def survival(rng, n, log_ratio):
    """A cohort with Weibull times and uniform censoring, and each sample's true five-year risk."""
    latent = rng.standard_normal(n)
    values = rng.normal(8, 1, (n, FEATURES))
    values[:, :MARKERS] += 0.6 * np.outer(latent, (-1) ** np.arange(MARKERS))
    rate = 0.3 * np.exp(log_ratio * latent)
    death, leaving = 5 * (rng.exponential(1 / rate)) ** (1 / 1.3), rng.uniform(2, 12, n)
    return sv.Cohort(values, np.c_[np.minimum(death, leaving), death < leaving]), -np.expm1(-rate)


def sensitivity(protocol, draws, n, effect, prevalence):
    held = []
    for seed in range(draws):
        rng = np.random.default_rng(seed)
        model = Search(two_classes(rng, n, effect, prevalence), protocol, seed).model()
        new = two_classes(rng, NEW, effect, 0.9)
        held.append(model.predict(new).calls[new.outcome.y == 1].mean())
    return np.mean(held), np.std(held)


def risk_errors(protocol, draws, n, log_ratio):
    errors = []
    for seed in range(draws):
        rng = np.random.default_rng(seed)
        model = Search(survival(rng, n, log_ratio)[0], protocol, seed).model()
        new, truth = survival(rng, NEW, log_ratio)
        risks = model.predict(new).by_horizon[:, 0]
        errors.append(
            [(risks - truth)[third].mean() for third in np.array_split(risks.argsort(), 3)]
        )
    return np.mean(errors, axis=0)


def main(name="quick", draws=60):
    protocol, draws = sv.load_protocol(name), int(draws)
    for design in (60, 0.5, 0.5), (60, 1.0, 0.5), (100, 0.0, 0.5), (150, 0.7, 0.2), (300, 0.5, 0.5):
        mean, spread = sensitivity(protocol.adjusted(sensitivity=0.9), draws, *design)
        print(f"samples, effect, prevalence {design}: sensitivity {mean:.3f} (SD {spread:.3f})")
    for design in (150, 0.0), (150, 0.8), (400, 0.5), (400, 1.0):
        errors = risk_errors(protocol.adjusted(horizon=5), draws, *design)
        print(f"samples, log hazard ratio {design}: predicted - true risk {errors.round(3)}")


if __name__ == "__main__":
    with one_thread():
        main(*sys.argv[1:])
