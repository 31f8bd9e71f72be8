"""A page served in this process, and the requests that its script would send."""

import threading
import time
from contextlib import ExitStack, closing, contextmanager

import httpx
import psutil

from omicsieve.app.server import prepared
from tests.support import simulate

# A protocol that no test sees the end of, and whose steps are kept for resuming.
ENDLESS = b"""format_version = 2
extends = "quick"
permutation_statistic = "search"
permutations = 50000
"""


def table(seed=0, **settings):
    """Measurements with their outcome, in one table."""
    values, outcome = simulate(n=30, p=20, effect=2, seed=seed, **settings)
    return values.round(3).join(outcome)


def csv(frame):
    return frame.to_csv().encode()


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Site:
    def __init__(self, workspace, access):
        self.workspace, self.access = workspace, access
        self.origin = f"http://{access.hosts[0]}"
        self._clients = ExitStack()
        self.http = self.client(headers={"Origin": self.origin}, follow_redirects=True)
        self.http.get(access.link)

    def client(self, **settings):
        client = httpx.Client(base_url=self.origin, trust_env=False, timeout=120, **settings)
        self._clients.callback(client.close)
        return client

    def close(self):
        self._clients.close()

    def upload(self, field, files, form="analyse", **query):
        tickets = [
            self.http.post("/incoming", params={"name": name}, content=content).json()
            for name, content in files.items()
        ]
        url = f"/forms/{form}/files/{field}"
        self.http.post(url, params=query, json=tickets).raise_for_status()

    def choose(self, form="analyse", **fields):
        """Change the form, and return what is then understood of it."""
        self.workspace.save_form(self.workspace.forms.get(form).changed(**fields))
        return self.workspace.survey(self.workspace.forms.get(form))

    def start(self, form="analyse"):
        path = self.http.post(f"/forms/{form}/start").url.path
        return self.workspace.runs.get(int(path.removeprefix("/runs/")))

    def finish(self, run):
        until(lambda: not run.is_active)
        with self.workspace.lock:
            return run


@contextmanager
def served(folder, jobs=1):
    with prepared(folder, 0, jobs) as (server, listener, access):
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with closing(Site(server.config.app.app.state.workspace, access)) as site:
                yield site
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def opened(browser, site):
    """The page in a browser. It must raise no error, break no policy, and ask no other address."""
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 800}) as context:
        context.set_default_timeout(120_000)  # A first reading compiles the kernels.
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("request", lambda to: to.url.startswith(site.origin) or faults.append(to.url))
        page = context.new_page()
        page.goto(site.access.link)
        yield page
    assert not faults
