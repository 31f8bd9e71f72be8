"""Background knowledge: required edges, forbidden edges and tiers."""

from dataclasses import dataclass, field

Pair = tuple[int, int]


@dataclass(frozen=True)
class Knowledge:
    """Pairs are (cause, effect). No variable causes one of an earlier tier."""

    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    tiers: dict[int, int] = field(default_factory=dict)

    def allows(self, cause: int, effect: int) -> bool:
        if (cause, effect) in self.forbidden or (effect, cause) in self.required:
            return False
        tiers = self.tiers
        return cause not in tiers or effect not in tiers or tiers[cause] <= tiers[effect]

    def joined(self, variable: int) -> list[int]:
        """The variables that must be adjacent to this one."""
        return _partners(variable, self.required)

    def apart(self, variable: int) -> list[int]:
        """The variables that cannot be adjacent to this one, in either direction."""
        return [
            other
            for other in _partners(variable, self.forbidden)
            if not self.allows(variable, other) and not self.allows(other, variable)
        ]


def _partners(variable: int, pairs: tuple[Pair, ...]) -> list[int]:
    return sorted({a + b - variable for a, b in pairs if variable in (a, b)})


NO_KNOWLEDGE = Knowledge()
