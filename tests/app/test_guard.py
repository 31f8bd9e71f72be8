"""Who may use the page. Every request goes to the test's own server."""

import mimetypes
import os
import signal
import subprocess
import sys

import httpx
import psutil
import pytest

from omicsieve.app import guard, uploads
from tests.app.site import alive, served, until

PATHS = ("/", "/forms/analyse", "/runs", "/runs/1/zip", "/static/app.js")


def test_the_token_is_needed_and_becomes_a_cookie(site):
    stranger = site.client(headers={"Origin": site.origin})
    for path in PATHS:
        assert stranger.get(path).status_code == 403
        assert stranger.get(path, params={"token": "wröng"}).status_code == 403
    assert stranger.post("/demo").status_code == 403
    assert stranger.post("/incoming?name=a.csv", content=b"a").status_code == 403
    entered = stranger.get(site.access.link)
    assert "HttpOnly" in entered.headers["set-cookie"]
    assert "token" not in entered.headers["location"]
    assert stranger.get("/runs").status_code == 200


def test_the_browsers_link_works_once(site):
    link = site.access.single_use_link()
    assert [site.client().get(link).status_code for _ in range(2)] == [303, 403]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(site, headers):
    for method, path in (("GET", site.access.link), ("POST", "/forms/analyse/clear")):
        assert site.http.request(method, path).status_code == 200
        assert site.http.request(method, path, headers=headers).status_code == 403


def test_a_change_needs_an_origin(site):
    assert site.client(cookies=site.http.cookies).post("/demo").status_code == 403


def test_the_policy_allows_only_the_pages_own_files(site):
    policy = site.http.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert {word for rule in policy.split(";") for word in rule.split()[1:]} == {"'none'", "'self'"}


def test_sizes_are_capped(site, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(guard, "MAX_REQUEST_BYTES", 50)
    post = site.http.post
    assert "big.csv is over" in post("/incoming?name=big.csv", content=b"a" * 101).text
    assert post("/incoming?name=big.csv", content=iter([b"a" * 101])).status_code == 411
    assert not any((site.workspace.root / "uploads" / "incoming").iterdir())
    assert post("/forms/analyse", json=[["outcome", "a" * 60]]).status_code == 413
    assert post("/incoming?name=small.csv", content=b"a" * 100).status_code == 200


@pytest.mark.parametrize(
    "control", [["files.data", "../runs"], ["study", "audit"], ["outcome", "a\0"], ["out", "x"]]
)
def test_a_form_holds_only_what_the_page_offers(site, control):
    assert site.http.post("/forms/analyse", json=[control]).status_code == 400


def test_the_command_listens_on_loopback_and_stops_cleanly(tmp_path):
    command = [sys.executable, "-m", "omicsieve", "app", "--no-browser", "--folder", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            link = server.stdout.readline().decode().strip()
            page = httpx.get(link, follow_redirects=True, trust_env=False, timeout=60)
            assert "Try the demo" in page.text
            process = psutil.Process(server.pid)
            assert {one.laddr.ip for one in process.net_connections()} == {"127.0.0.1"}
            children = process.children()
        finally:
            server.send_signal(signal.SIGHUP if os.name == "posix" else signal.SIGTERM)
        assert b"Traceback" not in server.stderr.read()
    assert children
    until(lambda: not any(map(alive, children)), 10)


def test_the_command_names_what_is_in_its_way(site, cli, tmp_path, monkeypatch):
    port = site.origin.rpartition(":")[2]
    assert "another --port" in cli("app", "--port", port, "--folder", tmp_path).err
    assert "already open" in cli("app", "--folder", site.workspace.root).err
    (tmp_path / "thesis.docx").touch()
    assert "holds other files" in cli("app", "--folder", tmp_path).err
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install "omicsieve[app]"' in cli("app").err


def test_the_pages_files_keep_their_types_whatever_the_system_says(tmp_path, monkeypatch):
    wanted = {
        "/static/app.js": "text/javascript",
        "/static/app.css": "text/css",
        "/report.css": "text/css",
        "/static/icon.svg": "image/svg+xml",
    }
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with served(tmp_path) as site:
        types = {path: site.http.get(path).headers["content-type"] for path in wanted}
    assert {path: kind.partition(";")[0] for path, kind in types.items()} == wanted
