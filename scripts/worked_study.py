"""Runs the study of docs/index.md, and renews the page's quoted output and its pictures.

Usage: python scripts/worked_study.py. It needs Playwright, and chromium on the PATH.

A quotation or a `text` block straight after an example is that example's output. A picture
figures/FOLDER/NAME.svg is the file that the study wrote to FOLDER/figures/NAME.svg.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from contextlib import chdir, redirect_stdout
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from omicsieve.api.read import DEMO

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGE = DOCS / "index.md"

EXAMPLE = re.compile(
    r"(?P<example>^```(?P<language>sh|python)\n(?P<code>(?s:.*?))^```\n)"
    r"(?:\n(?P<quote>(?:^>.*\n)+)|\n(?P<block>^```text\n(?s:.*?)^```\n))?",
    re.M,
)


def output_of(language, code, names):
    if language == "python":
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        return printed.getvalue()
    script = f'omicsieve() {{ {shlex.quote(sys.executable)} -m omicsieve "$@"; }}\n{code}'
    run = subprocess.run(
        ["sh", "-ec", script], stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    return run.stdout


def quotation(output):
    paragraphs = [
        textwrap.fill(line, 100, initial_indent="> ", subsequent_indent="> ")
        for line in output.splitlines()
    ]
    return "\n>\n".join(paragraphs) + "\n"


def with_new_output(text):
    names = {}

    def renewed(found):
        output = output_of(found["language"], found["code"], names)
        if found["quote"]:
            return f"{found['example']}\n{quotation(output)}"
        return f"{found['example']}\n```text\n{output}```\n" if found["block"] else found[0]

    return EXAMPLE.sub(renewed, text)


def copy_figures(text):
    for folder, name in re.findall(r"\]\(figures/(\w+)/(\w+\.svg)\)", text):
        (DOCS / "figures" / folder).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(folder, "figures", name), DOCS / "figures" / folder / name)


def photograph(report):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.goto(report.resolve().as_uri())
        picture = Image.open(io.BytesIO(page.screenshot()))
    # A palette makes the file a third of the size.
    picture.convert("RGB").quantize(128).save(DOCS / "report.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as study, chdir(study):
        shutil.copytree(DEMO, study, dirs_exist_ok=True)
        text = with_new_output(PAGE.read_text("utf-8"))
        copy_figures(text)
        photograph(Path("discovery/report.html"))
    PAGE.write_text(text, "utf-8")
