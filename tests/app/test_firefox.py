"""The main path in Firefox, over WebDriver BiDi, since Playwright cannot drive a stock build."""

import json
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.app.site import csv, table, until

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(
    PROGRAM is None, reason="needs a firefox-esr or firefox on the PATH"
)


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(120))).get("id") != number:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        return answer.get("result", answer)

    def value(self, expression):
        """As BiDi describes it. Nothing while a page is being replaced."""
        target = {"context": self.tab}
        answer = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return answer.get("result", {})

    def find(self, selector):
        """Once the page has nothing more to load or save."""
        selector = f"body:not(.loading, .working) {selector}"
        script = f"document.querySelector({json.dumps(selector)})"
        return {"sharedId": until(lambda: self.value(script).get("sharedId"), 240)}

    def text(self, selector, within="document"):
        script = f"{within}.querySelector({json.dumps(selector)}).innerText"
        return until(lambda: self.value(script).get("value"), 240)

    def click(self, selector):
        origin = {"type": "element", "element": self.find(selector)}
        self.value(f"document.querySelector({json.dumps(selector)}).scrollIntoView()")
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        self._perform("pointer", steps)

    def type(self, selector, text):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")
        self._perform(
            "key", [{"type": step, "value": key} for key in text for step in ("keyDown", "keyUp")]
        )

    def _perform(self, kind, steps):
        actions = [{"type": kind, "id": kind, "actions": steps}]
        assert self.send("input.performActions", context=self.tab, actions=actions) == {}

    def choose_files(self, field, *paths):
        element, files = self.find(f"#field-{field} [type=file]"), [str(path) for path in paths]
        assert self.send("input.setFiles", context=self.tab, element=element, files=files) == {}


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    (profile := tmp_path / "profile").mkdir()
    # With no name to look up and no proxy, it reaches the page and nothing else.
    (profile / "user.js").write_text(
        'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    command = [PROGRAM, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
            with connect(
                f"{address}/session", proxy=None, open_timeout=120, ping_interval=None
            ) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
            process.communicate()


def test_from_a_table_and_its_sheet_to_predictions(site, firefox, write):
    cohort = table(seed=1).rename(columns={"class": "arm"})
    train, new = cohort[:24], cohort[24:]
    firefox.send(
        "browsingContext.navigate", context=firefox.tab, url=site.access.link, wait="complete"
    )
    files = write(csv(train.iloc[:, :20]), "values.csv"), write(csv(train[["arm"]]), "who.csv")
    firefox.choose_files("data", *files)
    assert "who.csv" in firefox.text("#field-samples .upload")
    firefox.find("#outcome [value=arm]")
    firefox.type("#outcome", "a")
    firefox.find("#positive [value=case]")
    firefox.click("[value=quick]")
    firefox.click(".last .primary")
    verdict = firefox.text(".verdict", "document.querySelector('#done iframe').contentDocument")
    assert "predicts arm, AUC" in verdict
    until(lambda: firefox.value("document.querySelector('iframe').offsetHeight")["value"] > 2000)

    firefox.click("[data-go$='/next/predict']")
    firefox.find("#field-model .upload")
    firefox.choose_files("data", write(csv(new.iloc[:, :20]), "new.csv"))
    firefox.find("#understood:not([hidden]) .account li")
    firefox.click(".last .primary")
    rows = firefox.text("#done tbody").strip().splitlines()
    assert [row.split("\t")[1] for row in rows] == list(new["arm"])
    assert firefox.errors == []
