"""What a model is to be used for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Purpose:
    """The rates that a threshold must hold, or the times by which an event is to be predicted."""

    sensitivity: float | None = None
    specificity: float | None = None
    horizons: tuple[float, ...] = ()
    time_unit: str | None = None

    @property
    def targets(self) -> dict[str, float]:
        rates = {"sensitivity": self.sensitivity, "specificity": self.specificity}
        return {name: rate for name, rate in rates.items() if rate is not None}

    @property
    def has_grey_zone(self) -> bool:
        return len(self.targets) == 2
