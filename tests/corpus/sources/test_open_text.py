"""open:PAIR, with a made-up catalogue on a local server, and the rules that the real catalogue keeps."""

import hashlib
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tomli_w

from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.sources import catalogue
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.publishing.licence_names import terms_of

EN_ZU = Direction("en", "zu")
SOURCES = {
    "news": ({"news/a.txt": "Yes\nNo\n", "news/b.txt": "Yebo\nCha\n"}, {"languages": ["en", "zu"]}),
    "school": (
        {"my school.csv": "q,a,b,c,split\nGo,Hamba,Hambani,Tsamaya,train\nSit,Hlala,Hlalani,Dula,test\n"},
        {"languages": ["en", "zu", "xh", "tn"], "columns": "q=en,a=zu,b=xh,c=tn"},
    ),
    "terms": ({"terms.tsv": "en\tzu\nwater\tamanzi\n"}, {"languages": ["en", "zu"]}),
}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    from huggingface_hub import constants

    listing, root = {}, tmp_path / "served"
    for name, (files, part) in SOURCES.items():
        for path, text in files.items():
            (root / "commit" / path).parent.mkdir(parents=True, exist_ok=True)
            (root / "commit" / path).write_bytes(text.encode())
        sums = {path: hashlib.sha256(text.encode()).hexdigest() for path, text in files.items()}
        listing[name] = {
            "licence": "MIT",
            "address": "https://publisher.invalid/commit/",
            "by_default": name != "terms",
            "parts": [{**part, "rows": 1, "files": sums}],
        }
    (tmp_path / "catalogue.toml").write_text(tomli_w.dumps(listing))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root))
    server.files, server.stop = root / "commit", lambda: (server.shutdown(), server.server_close())
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPEN_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(catalogue, "CATALOGUE", tmp_path / "catalogue.toml")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr("time.sleep", lambda _: None)
    yield server
    server.stop()


def found(*specs):
    bitexts = read(specs, DataOptions())
    return [(b.origin.name, str(b.languages), p.target) for b in bitexts for p in b.pairs]


NEWS = [("news", "en-zu", "Yebo"), ("news", "en-zu", "Cha")]
SCHOOL = [("school", "en-xh", "Hambani"), ("school", "en-zu", "Hamba"), ("school", "xh-zu", "Hamba")]


def test_one_word_brings_the_pair_and_its_relatives_without_test_rows(server):
    assert found("open:en-zu") == found("open:zu-en") == NEWS + SCHOOL
    assert found("open:en-zu:all") == [*NEWS, *SCHOOL, ("terms", "en-zu", "amanzi")]
    assert found("open:en-zu", "open:en-zu:news", "open:en-xh") == NEWS + SCHOOL


def test_a_run_pins_each_source_by_a_name_that_reads_it_again(server, tmp_path, write_sides, sentences):
    own = write_sides(tmp_path / "own", en=sentences("en", range(30)), zu=sentences("zu", range(30)))
    described = prepare(DataOptions(data=own, background="open:en-zu")).describe([EN_ZU])
    [news] = [source for source in described["sources"] if source["name"] == "news"]
    assert (news["licence"], news["splits"]) == ("MIT", ["train", "background"])
    assert re.fullmatch(r"open:en-zu:news@\w{12}", news["pinned"])
    assert found(news["pinned"]) == NEWS


@pytest.mark.parametrize("content, why", [(None, "status 404"), (b"Cha\nYebo\n", "checksum")])
def test_a_source_that_is_gone_or_changed_is_left_out_with_a_notice(server, caplog, content, why):
    file = server.files / "news/b.txt"
    file.write_bytes(content) if content else file.unlink()
    assert found("open:en-zu") == SCHOOL
    assert re.search(f"going on without news.*{why}", caplog.text)
    with pytest.raises(DataError, match=why):
        found("open:en-zu:news")


def test_the_cache_is_checked_and_needs_no_network(server, tmp_path, caplog):
    found("open:en-zu")
    next((tmp_path / "assets").rglob("b.txt")).write_text("Cha\nYebo\n")
    assert found("open:en-zu") == NEWS + SCHOOL
    server.stop()
    assert found("open:en-zu:all") == NEWS + SCHOOL
    assert "going on without terms. Cannot reach" in caplog.text


@pytest.mark.parametrize(
    "spec, message",
    [
        ("open:", "Write open:en-zu"),
        ("open:en-fr", "no text for en-fr"),
        ("open:en-zu:nwes", "Name one of news, school, terms"),
        ("open:en-zu:news@0123", "other files"),
    ],
)
def test_a_wrong_name_is_explained(server, spec, message):
    with pytest.raises(DataError, match=message):
        found(spec)


def test_the_real_catalogue_is_pinned_credited_publishable_by_default_and_has_no_test_set():
    assert catalogue.entries_for(EN_ZU)
    for entry in catalogue.all_entries():
        assert re.fullmatch(r"https://.*/[0-9a-f]{40}/", entry.address)
        assert entry.origin.credit and entry.origin.url
        assert entry.by_default == {"unknown", "no-derivatives"}.isdisjoint(terms_of(entry.origin.licence))
        for part in entry.parts:
            assert len(part.files) in (1, len(part.languages))
            for path, sha256 in part.files.items():
                assert re.fullmatch("[0-9a-f]{64}", sha256)
                assert not re.search("test|dev|flores|ntrex|tico", entry.address + path, re.IGNORECASE)
