"""Settings of the independence tests and the graph searches."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from omicsieve.options.commands import CausalSearch
from omicsieve.options.groups import checked

_DEFAULTS = checked(CausalSearch, {})


class Settings(BaseModel):
    """A test with a p-value above `alpha` separates two variables. What no test separates must
    also pass the false discovery rate `fdr`, which 1 switches off. A `max_conditioning` of None
    sets no limit."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    alpha: float = _DEFAULTS["alpha"]
    fdr: float = _DEFAULTS["fdr"]
    max_conditioning: int | None = _DEFAULTS["max_conditioning"]
    symmetry: bool = _DEFAULTS["symmetry"]
    ranks: bool = _DEFAULTS["ranks"]
    correlation_test: Literal["z", "t"] = _DEFAULTS["correlation_test"]
    adjusted_df: bool = _DEFAULTS["adjusted_df"]

    def largest_set(self, available: int) -> int:
        limit = self.max_conditioning
        return available if limit is None else min(limit, available)
