import io
import pickle
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from filterd.errors import FilterdError
from filterd.training.lexicon import store
from filterd.training.lexicon.download import PUBLISHED_AT
from tests.training.lexicon.degrees import degree


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FILTERD_LEXICON_DIR", str(tmp_path / "installed"))
    return tmp_path / "installed"


@pytest.fixture
def publisher(monkeypatch, openhownet):
    """A local server in the publisher's place. Call it with the path to download from."""
    archive = openhownet.read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = b"<html>Log in</html>" if self.path == "/portal" else archive
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.path == "/cut" else body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        address = f"http://127.0.0.1:{server.server_port}"
        yield lambda path: monkeypatch.setitem(PUBLISHED_AT, "hownet", address + path)
        server.shutdown()


def test_the_command_installs_from_a_path(cli, sememe_sets, small_wordnet):
    assert store.installed() == []
    done = cli("lexicon", "install", "hownet", "--from", sememe_sets)
    assert "Installed hownet (sememe sets, 5 words)" in done.stdout, done.stderr
    store.install("wordnet", small_wordnet)
    hownet, wordnet = store.installed()
    assert (hownet.name, degree(hownet, "婴儿", "人们")) == ("hownet", 0.5)
    assert (wordnet.name, degree(wordnet, "jackpot", "prize")) == ("wordnet", 0.5)


@pytest.mark.parametrize("packing", ["zip", "gztar", "bztar"])
def test_an_archive_is_read(tmp_path, small_wordnet, packing):
    archive = Path(shutil.make_archive(tmp_path / "packed", packing, small_wordnet))
    assert degree(store.read_lexicon("wordnet", archive), "prize", "award") == 1
    archive.write_bytes(archive.read_bytes()[:-100])
    with pytest.raises(FilterdError, match="cannot read wordnet from"):
        store.read_lexicon("wordnet", archive)


def test_a_file_picks_its_form(sememe_sets, edition_2000):
    shutil.copytree(edition_2000, sememe_sets, dirs_exist_ok=True)
    assert store.read_lexicon("hownet", sememe_sets).edition == "sememe sets"
    assert store.read_lexicon("hownet", sememe_sets / "glossary.dat").edition == "2000 edition"


def test_a_download_is_installed(publisher, folder):
    publisher("/resources.zip")
    store.install("hownet")
    assert degree(store.installed()[0], "healer", "名医") == 0.6
    assert [path.name for path in folder.iterdir()] == ["hownet.npz"]


@pytest.mark.parametrize(
    ("path", "problem"),
    [("/gone", "404.*--from"), ("/cut", "closed early"), ("/portal", "expected HowNet")],
)
def test_a_failed_download_keeps_what_was_installed(publisher, folder, sememe_sets, path, problem):
    store.install("hownet", sememe_sets)
    publisher(path)
    with pytest.raises(FilterdError, match=problem):
        store.install("hownet")
    assert store.installed()[0].edition == "sememe sets"
    assert [path.name for path in folder.iterdir()] == ["hownet.npz"]


def test_a_pickle_that_names_code_is_refused(tmp_path):
    (tmp_path / "HowNet_dict_complete").write_bytes(pickle.dumps({"1": io.StringIO()}))
    with pytest.raises(FilterdError, match=r"it would run _io\.StringIO"):
        store.read_lexicon("hownet", tmp_path)


@pytest.mark.parametrize(
    ("form", "name", "content", "problem"),
    [
        ("edition_2000", "WHOLE.DAT", None, "whole.dat is missing"),
        ("edition_2000", "glossary.dat", "a\tN\tb|c\noops\n", "glossary.dat, line 2"),
        ("edition_2000", "glossary.dat", "", "no words"),
        ("sememe_sets", "taxonomy/HowNet Taxonomy Entity.txt", None, "sememe trees"),
        ("sememe_sets", "hownet.txt", "NO.=1\nW_C=a\n", "a line for a word"),
        ("small_wordnet", "dict/data.verb", "01 29 v\n", "data.verb, line 1"),
        ("small_wordnet", "dict/data.verb", "02 29 v 01 a 0 001 @ 09 v 0000\n", "incomplete"),
    ],
)
def test_a_bad_source_is_refused_with_the_cause(request, form, name, content, problem):
    source = request.getfixturevalue(form)
    (source / name).unlink()
    if content is not None:
        (source / name).write_text(content)
    with pytest.raises(FilterdError, match=problem):
        store.install("wordnet" if "wordnet" in form else "hownet", source)
    assert store.installed() == []


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(FilterdError, match="absent: No such file"):
        store.install("hownet", tmp_path / "absent")


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_damaged_store_says_how_to_mend_it(folder, sememe_sets, kept):
    store.install("hownet", sememe_sets)
    (folder / "hownet.npz").write_bytes((folder / "hownet.npz").read_bytes()[:kept])
    with pytest.raises(FilterdError, match="filterd lexicon install hownet"):
        store.installed()
