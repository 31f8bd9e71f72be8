"""Settings of the independence tests and the graph searches."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """A test with a p-value above `alpha` separates two variables. What no test separates must
    also pass the false discovery rate `fdr`, which 1 switches off. A `max_conditioning` of None
    sets no limit."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    alpha: float = Field(0.05, gt=0, lt=1)
    fdr: float = Field(0.05, gt=0, le=1)
    max_conditioning: int | None = Field(3, ge=0)
    symmetry: bool = True
    ranks: bool = False
    correlation_test: Literal["z", "t"] = "z"
    adjusted_df: bool = True

    def largest_set(self, available: int) -> int:
        limit = self.max_conditioning
        return available if limit is None else min(limit, available)
