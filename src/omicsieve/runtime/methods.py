"""What every step, selector, learner and splitter shares: a name, settings and a registry."""

import itertools
import math
import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from omicsieve.errors import InputError, suggestion
from omicsieve.runtime.stored import first_problem

MAX_COMBINATIONS = 10_000

Spec = str | dict[str, Any]


class Method(BaseModel):
    """A method with its settings, which are the fields and are what a protocol file may set."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    name: ClassVar[str]
    title: ClassVar[str]  # a noun phrase for reports
    source: ClassVar[str] = ""  # the citation for methods.md
    outcomes: ClassVar[tuple[str, ...]] = ()  # the kinds that it is limited to, if it is

    def spec(self) -> Spec:
        """The form that a protocol file uses."""
        settings = self.model_dump(mode="json", exclude_defaults=True)
        return {"method": self.name, **settings} if settings else self.name

    def describe(self) -> str:
        settings = self.model_dump(mode="json", exclude_defaults=True)
        shown = ", ".join(f"{key} = {value}" for key, value in settings.items())
        return f"{self.title} ({shown})" if shown else self.title

    @classmethod
    def supports(cls, outcome_kind: str) -> bool:
        return not cls.outcomes or outcome_kind in cls.outcomes

    def require(self, outcome_kind: str) -> None:
        if not self.supports(outcome_kind):
            raise InputError(
                f"The method {self.name!r} does not support a {outcome_kind} outcome, only "
                f"{' and '.join(self.outcomes)} ones. Choose another method."
            )


class Registry[M: Method]:
    """The methods of one kind. Every module of `package` is searched for registrations."""

    def __init__(self, noun: str, package: str) -> None:
        self._noun, self._package = noun, package
        self._classes: dict[str, Any] = {}
        self._loaded = False

    def register[Registered: type[Method]](self, method: Registered) -> Registered:
        self._classes[method.name] = method
        return method

    def classes(self) -> dict[str, type[M]]:
        if not self._loaded:
            for module in pkgutil.iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
            self._loaded = True
        return dict(sorted(self._classes.items()))

    def has(self, name: str) -> bool:
        return name in self._classes or name in self.classes()

    def create(self, spec: Spec | M) -> M:
        """Make one method from `"name"` or `{"method": "name", setting: value}`."""
        if isinstance(spec, Method):
            return spec
        method, settings = self._parse(spec)
        for setting in settings.keys() - method.model_fields.keys():
            advice = suggestion(setting, method.model_fields) if method.model_fields else ""
            raise InputError(f"{method.name!r} has no setting {setting!r}. {advice}".strip())
        try:
            return method(**settings)
        except ValidationError as error:
            raise InputError(f"In the method {method.name!r}, {first_problem(error)}.") from None

    def expand(self, spec: Spec) -> list[M]:
        """Like `create`, but a list given for a one-value setting yields a method per value."""
        method, settings = self._parse(spec)
        fields = method.model_fields
        choices = [
            value
            if isinstance(value, list)
            and key in fields
            and get_origin(fields[key].annotation) is not tuple
            else [value]
            for key, value in settings.items()
        ]
        if not 0 < math.prod(map(len, choices)) <= MAX_COMBINATIONS:
            raise InputError(
                f"The settings of {method.name!r} must give 1 to {MAX_COMBINATIONS:,} combinations."
            )
        return [
            self.create({"method": method.name, **dict(zip(settings, values, strict=True))})
            for values in itertools.product(*choices)
        ]

    def _parse(self, spec: object) -> tuple[type[M], dict[str, Any]]:
        settings = dict(spec) if isinstance(spec, Mapping) else {"method": spec}
        given = str(settings.pop("method", ""))
        name = given.strip().lower().replace("-", "_")
        method = self._classes.get(name) or self.classes().get(name)
        if method is None:
            raise InputError(
                f"There is no {self._noun} named {given!r}. {suggestion(name, self.classes())}"
            )
        return method, settings
