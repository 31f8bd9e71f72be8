"""Settings of the independence tests and the graph searches."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from omicsieve.options.commands import CausalSearch
from omicsieve.options.groups import checked, declared

_DEFAULTS = checked(CausalSearch, {})


def _bounded(name: str) -> Any:
    """The option's default and limits. They also hold for a selector in a protocol file."""
    one: Any = declared(CausalSearch)[name]
    return Field(one.default, ge=one.least, gt=one.above, le=one.most, lt=one.below)


class Settings(BaseModel):
    """A test with a p-value above `alpha` separates two variables. What no test separates must
    also pass the false discovery rate `fdr`, which 1 switches off. A `max_conditioning` of None
    sets no limit."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    alpha: float = _bounded("alpha")
    fdr: float = _bounded("fdr")
    max_conditioning: int | None = _bounded("max_conditioning")
    symmetry: bool = _DEFAULTS["symmetry"]
    ranks: bool = _DEFAULTS["ranks"]
    correlation_test: Literal["z", "t"] = _DEFAULTS["correlation_test"]
    adjusted_df: bool = _DEFAULTS["adjusted_df"]

    def largest_set(self, available: int) -> int:
        limit = self.max_conditioning
        return available if limit is None else min(limit, available)
