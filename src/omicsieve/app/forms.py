"""What the two forms hold, in each tab of the browser."""

from pathlib import Path

from omicsieve.app.choices import Choices
from omicsieve.app.form_options import STUDIES, FormName
from omicsieve.app.runs import read_record, write_record


def blank(form: FormName) -> Choices:
    return Choices(study=STUDIES[form][0])


class Forms:
    """A new tab starts from the form that was changed last. Only that one outlives the page."""

    def __init__(self, root: Path) -> None:
        self._paths = {form: root / f"form-{form}.json" for form in STUDIES}
        self._latest = {
            form: read_record(path, Choices) if path.exists() else blank(form)
            for form, path in self._paths.items()
        }
        self._in_tabs: dict[tuple[FormName, str], Choices] = {}

    def get(self, form: FormName, tab: str | None = None) -> Choices:
        latest = self._latest[form]
        return latest if tab is None else self._in_tabs.setdefault((form, tab), latest)

    def save(self, choices: Choices, tab: str | None) -> None:
        write_record(self._paths[choices.form], choices)
        self._latest[choices.form] = choices
        if tab is not None:
            self._in_tabs[choices.form, tab] = choices

    def all(self) -> list[Choices]:
        return [*self._latest.values(), *self._in_tabs.values()]

    def forget_tabs(self) -> None:
        self._in_tabs.clear()
