"""The kinds of option. Each checks a value, and converts it from and to text."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar

from omicsieve.errors import InputError, option, suggestion
from omicsieve.options.lists import as_list, is_several, quoted, split_names


@dataclass(frozen=True)
class Option:
    """Text on the command line. From Python, any value is passed on to where the option acts."""

    label: str  # on the page
    help: str
    metavar: str | None = None
    _: KW_ONLY
    default: Any = None
    in_python: str = ""  # what Python takes besides, for the docstring
    flag: str | None = None  # where it is not made from the keyword
    section: str | None = None  # of the command's help
    on_page: bool = True
    on_command_line: bool = True

    text_type: ClassVar[Any] = str  # what the command line converts its text to
    widget: ClassVar[str] = "text"  # the kind of field on the page

    def check(self, name: str, value: Any) -> Any:
        """The value as the code that acts on it takes it. None stands for the default."""
        return self.default if value is None else self._checked(name, value)

    def _checked(self, name: str, value: Any) -> Any:
        return value

    @property
    def limits(self) -> str:
        """The values that are allowed, as a phrase."""
        return ""

    @property
    def described(self) -> str:
        return f"{self.help} Give {self.limits}." if self.limits else self.help

    def from_text(self, given: Any) -> Any:
        """Convert what the command line or a form holds. `check` refuses what does not convert."""
        return given

    def to_texts(self, value: Any) -> list[str]:
        """The value as it is written on the command line, once for each use of the flag."""
        return [str(value)]

    def _refusal(self, name: str, value: object, advice: str = "") -> InputError:
        advice = advice or f"Give {self.limits or 'a number'}."
        return InputError(f"{option(name)} is {value!r}. {advice}", about=name)


class File(Option):
    text_type, widget = Path, "file"


class Files(File):
    """On the command line, the flag may be repeated."""

    text_type = list[Path]

    def from_text(self, given: Any) -> Any:
        return given[0] if isinstance(given, list) and len(given) == 1 else given

    def to_texts(self, value: Any) -> list[str]:
        return [str(path) for path in as_list(value)]


class Flag(Option):
    """With a default of True or None, the command line also has its negation."""

    text_type, widget = bool, "flag"

    def _checked(self, name: str, value: Any) -> bool:
        if isinstance(value, str) or is_several(value):
            raise self._refusal(name, value, "Give True or False.")
        return bool(value)


class Column(Option):
    widget = "column"

    def _checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise InputError(
                f"{option(name)} must be the name of a column. To give the values themselves, "
                "use omicsieve.Cohort(X, y, groups).",
                about=name,
            )
        return value


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    choices: Mapping[str, str] = field(default_factory=dict)  # each with its label

    widget = "choice"

    @property
    def limits(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def _checked(self, name: str, value: Any) -> str:
        spelling = str(value).strip().lower().replace("_", "-")
        for choice in self.choices:
            if choice.replace("_", "-") == spelling:
                return choice
        advice = suggestion(spelling, self.choices)
        raise InputError(f"There is no {option(name)} {value!r}. {advice}", about=name)


@dataclass(frozen=True, kw_only=True)
class Number(Option):
    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    text_type: ClassVar[Any] = float
    widget = "number"
    _accepted: ClassVar[Any] = Real
    _noun: ClassVar[str] = "a number"

    @property
    def limits(self) -> str:
        if self.least is not None and self.most is not None:
            return f"{self._noun} from {self.least:,} to {self.most:,}"
        if self.above is not None and self.below is not None:
            return f"{self._noun} between {self.above:,} and {self.below:,}"
        ends = {
            "of at least": self.least,
            "above": self.above,
            "at most": self.most,
            "below": self.below,
        }
        stated = " and ".join(f"{words} {end:,}" for words, end in ends.items() if end is not None)
        return f"{self._noun} {stated}" if stated else ""

    def _checked(self, name: str, value: Any) -> Any:
        if not (
            isinstance(value, self._accepted)
            and (self.least is None or value >= self.least)
            and (self.most is None or value <= self.most)
            and (self.above is None or value > self.above)
            and (self.below is None or value < self.below)
        ):
            raise self._refusal(name, value)
        return self.text_type(value)  # NumPy's numbers cannot be saved.

    def from_text(self, given: Any) -> Any:
        with suppress(ValueError, TypeError):
            return self.text_type(given)
        return given


class Count(Number):
    text_type, _accepted, _noun = int, Integral, "a whole number"


class Limit(Count):
    """A count that None, or -1, lifts."""

    def check(self, name: str, value: Any) -> Any:
        return None if value is None or value == -1 else self._checked(name, value)


@dataclass(frozen=True, kw_only=True)
class Several(Option):
    """A list, or text with commas between the items. The flag may also be repeated."""

    each: Option = Option("", "")

    text_type = list[str]

    @property
    def limits(self) -> str:
        return self.each.limits and f"one or more, each {self.each.limits}"

    def _checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            spaced = value.replace(" ", ",") if isinstance(self.each, Number) else value
            value = [self.each.from_text(item) for item in split_names(spaced)]
        items = as_list(value)
        if not items and self.default:
            raise InputError(f"{option(name)} is empty. Give {self.limits}.", about=name)
        try:
            return tuple(dict.fromkeys(self.each.check(name, one) for one in items)) or self.default
        except InputError as error:
            prefix = "One of " * isinstance(self.each, Number)
            raise InputError(f"{prefix}{error}", about=name) from None

    def from_text(self, given: Any) -> Any:
        return given if isinstance(given, str) else ",".join(given)


class Columns(Several):
    """Text is split only once the columns are known, since a name may hold a comma."""

    widget = "columns"

    def _checked(self, name: str, value: Any) -> Any:
        return value if isinstance(value, str) else super()._checked(name, value)

    def to_texts(self, value: Iterable[str]) -> list[str]:
        return [",".join(map(quoted, value))]


class Methods(Option):
    """Names of methods, with commas between them. The page offers those that are registered."""

    widget = "methods"

    def to_texts(self, value: Iterable[str]) -> list[str]:
        return [",".join(value)]


class Lists(Option):
    """A list of lists of names. Each use of the flag gives one."""

    text_type = list[str]

    def from_text(self, given: Iterable[str]) -> list[list[str]]:
        return [split_names(text) for text in given]


class Conditions(Option):
    """Columns, each with the values to keep."""

    text_type = list[str]

    def to_texts(self, value: Mapping[str, list[str]]) -> list[str]:
        # Without quotes, A,B would first be tried as one value.
        return [
            f"{quoted(column)}={','.join(quoted(one, len(kept) > 1) for one in kept)}"
            for column, kept in value.items()
        ]
