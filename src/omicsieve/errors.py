"""The one error that users see, and the phrases that messages share.

No message spells out an option. Errors, notes, warnings and reports call `option`, and an error
also says which option it is `about`, so that the web page can show it beside that field:

    raise InputError(
        f"{name!r} has no whole numbers. Give raw counts, or add {option('assay', 'log')}.",
        about="assay",
    )

Python users read "add `assay='log'`", the command line prints "add --assay log", and the page
gives the field's label. The result is plain text and is never searched afterwards, so a user's
own words cannot be taken for an option. Call `option` where the message is made, not on import.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in what the user gave. The message names the cause and the remedy.

    Args:
        message: What is wrong, and how to mend it.
        about: The keyword of the option to mend, such as `"max_size"`, or None.

    Examples:
        >>> try:
        ...     sv.discover(sv.demo_cohort(), max_size=0)
        ... except sv.InputError as error:
        ...     print(error.about)
        max_size
    """

    def __init__(self, message: str, about: str | None = None) -> None:
        super().__init__(message)
        self.about = about


@contextmanager
def errors_about(name: str) -> Iterator[None]:
    """An error raised within is about this option, unless it names another."""
    try:
        yield
    except InputError as error:
        error.about = error.about or name
        raise


type Wording = Callable[[str, object], str]


def as_keyword(name: str, value: object) -> str:
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


# How the front that is in use names an option. `Workers.map` hands it on to every worker.
WORDING: ContextVar[Wording] = ContextVar("wording", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """An option, by its Python keyword and perhaps with a value, as the user would give it."""
    return WORDING.get()(name, value)


def worded[Result](wording: Wording, function: Callable[..., Result], *arguments: object) -> Result:
    """Call a function, whose messages then name options in this way."""
    with WORDING.set(wording):
        return function(*arguments)


def listing(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items and count the rest."""
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def joined(items: Iterable[str]) -> str:
    """The distinct items in prose: "a, b and c", or "none"."""
    *others, last = dict.fromkeys(items) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(name: str, options: Iterable[object]) -> str:
    """A sentence with the options nearest to a misspelt name, or else the first of them."""
    by_folded = {str(option).casefold(): str(option) for option in options}
    near = get_close_matches(name.casefold(), list(by_folded)[:100_000], n=3)
    if near:
        return f"Did you mean {' or '.join(repr(by_folded[option]) for option in near)}?"
    return f"The choices are {listing(by_folded.values(), 30)}."
