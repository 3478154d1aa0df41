"""Finding and greeting the engine. test/python/client.test.ts has real runs."""

import os
import sys
from pathlib import Path

import pytest

from flowscope import RunError, list_runs, open_run, start_run
from flowscope._client import installation
from flowscope._client.installation import ENTRY, find_engine


@pytest.fixture(autouse=True)
def installed_by_pip(tmp_path, monkeypatch):
    monkeypatch.setattr(
        installation, "__file__", str(tmp_path / "lib/site/flowscope/_client/installation.py")
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("FLOWSCOPE_NODE", raising=False)
    monkeypatch.chdir(tmp_path)


def install(package: Path, source: str = "") -> Path:
    (package / "dist").mkdir(parents=True)
    (package / ENTRY).write_text(source)
    return package / ENTRY


def test_the_engine_is_found_above_the_workspace_or_else_on_the_path(tmp_path, monkeypatch):
    with pytest.raises(RunError, match="npm install flowscope"):
        list_runs()
    on_path = install(tmp_path / "global")
    on_path.with_name("cli.js").touch(0o755)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/flowscope").symlink_to(on_path.with_name("cli.js"))
    assert find_engine(tmp_path / "lab") == on_path
    above = install(tmp_path / "node_modules/flowscope")
    assert find_engine(tmp_path / "lab") == above
    if os.getuid() == 0:
        os.chown(above, 1, 1)
    else:
        monkeypatch.setattr(os, "getuid", lambda: -1)
    assert find_engine(tmp_path / "lab") == on_path


def test_a_missing_node_says_what_to_set(tmp_path, monkeypatch):
    install(tmp_path / "node_modules/flowscope")
    with pytest.raises(RunError, match="no node on PATH"):
        list_runs()
    monkeypatch.setenv("FLOWSCOPE_NODE", str(tmp_path / "gone"))
    with pytest.raises(RunError, match="Set FLOWSCOPE_NODE"):
        list_runs()


HELLO_99 = r"""
import os
text = b'{"t":"hello","protocol":99}'
os.write(0, b"\0\0\0\1" + len(text).to_bytes(4, "big") + text)
while os.read(0, 100): pass
"""


@pytest.mark.parametrize(
    ("source", "said"),
    [(HELLO_99, r"version 99 .* package version 1\. .* pip install"), ("raise SystemExit(3)", "status 3")],
)
def test_an_engine_that_cannot_serve_is_a_clear_error(source, said, tmp_path, monkeypatch):
    install(tmp_path / "node_modules/flowscope", source)
    monkeypatch.setenv("FLOWSCOPE_NODE", sys.executable)
    for _ in range(2):
        with pytest.raises(RunError, match=said):
            list_runs()


def test_wrong_arguments_are_refused_by_name():
    for call, said in [
        (lambda: open_run(7), "id as text"),
        (open_run, "id as text"),
        (lambda: open_run("last", unpickle="no"), "unpickle"),
        (lambda: start_run(print), "path of a campaign"),
        (lambda: start_run("a.ts", settings=[1]), "settings"),
        (lambda: start_run("a.ts", settings={"f": lambda: 1}), "settings.f is a function"),
    ]:
        with pytest.raises(TypeError, match=said):
            call()
