"""hf: and opus: against a stand-in on the loopback, which the real Hub client talks to."""

import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.reading import read
from hf_bantu.errors import DataError

COMMIT = "a1" * 20
CARD = """---
configs:
- config_name: en-zu
  data_files:
  - {split: train, path: train.csv}
  - {split: validation, path: dev.csv}
---
"""
FILES = {
    "README.md": CARD.encode(),
    "train.csv": b"en,zu\nNA,null\nYes,Yebo\n",
    "dev.csv": b"en,zu\nNo,Cha\n",
}


def moses():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in {"en": "Yes\n", "zu": "Yebo\n", "xml": "<links/>"}.items():
            archive.writestr(f"Talks.en-zu.{name}", text)
        archive.writestr("README", "About")
    return buffer.getvalue()


class Services(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        path, query = unquote(url.path), dict(parse_qsl(url.query))
        if path == "/opusapi":
            self.opus(query)
        elif path == "/Talks.zip":
            self.send(moses()[: -30 if self.server.broken else None])
        elif path.startswith(("/api/datasets/owner/talks", "/datasets/owner/talks")):
            self.hub(path)
        else:
            self.send(b"", 404, {"X-Error-Code": "RepoNotFound"})

    def do_POST(self):
        asked = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send([entry for entry in self.tree() if entry["path"] == asked.get("paths")])

    do_HEAD = do_GET

    def opus(self, query):
        entries = [
            {"corpus": name, "source": "en", "target": "zu", "version": "v2", "preprocessing": "moses"}
            | {"url": f"http://{self.headers['Host']}/{name}.zip"}
            for name in ("Talks", "Gone")
        ]
        query = query | {"version": "v2"} if query.get("version") == "latest" else query
        self.send({"corpora": [entry for entry in entries if query.items() <= entry.items()]})

    def hub(self, path):
        name = path.rpartition("/")[2]
        if name == "v9":
            self.send(b"", 404, {"X-Error-Code": "RevisionNotFound"})
        elif "/tree/" in path and name == COMMIT:
            self.send(self.tree())
        elif name in ("talks", COMMIT):
            self.send({"id": "owner/talks", "sha": COMMIT, "cardData": {"license": "cc-by-4.0"}})
        elif name in FILES:
            body = b'en,zu\n"cut' if self.server.broken and name == "dev.csv" else FILES[name]
            self.send(body, 200, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(FILES[name]).hexdigest()})
        else:
            self.send(b"", 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})

    def tree(self):
        return [
            {"type": "file", "path": name, "size": len(data), "oid": name} for name, data in FILES.items()
        ]

    def send(self, body, status=200, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def services(tmp_path, monkeypatch):
    import datasets
    from huggingface_hub import HfFileSystem, constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Services)
    server.broken = False
    server.stop = lambda: (server.shutdown(), server.server_close())
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("OPUS_ENDPOINT", f"{address}/opusapi")
    for module, settings in {
        constants: {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_ASSETS_CACHE": str(tmp_path / "assets"),
        },
        datasets.config: {
            "HF_ENDPOINT": address,
            "HF_HUB_OFFLINE": False,
            "USE_PARQUET_EXPORT": False,
            "HF_UPDATE_DOWNLOAD_COUNTS": False,
        },
    }.items():
        for name, value in settings.items():
            monkeypatch.setattr(module, name, value)
    HfFileSystem.clear_instance_cache()
    yield server
    server.stop()


def fetched(spec):
    bitexts = read([spec], DataOptions(pair="zu-en"))
    return bitexts[0].origin, {b.split: [(p.source, p.target) for p in b.pairs] for b in bitexts}


@pytest.mark.parametrize(
    ("spec", "pinned", "licence", "pairs"),
    [
        ("opus:Talks", "opus:Talks:en-zu@v2", None, {None: [("Yes", "Yebo")]}),
        (
            "hf:owner/talks:en-zu",
            f"hf:owner/talks:en-zu@{COMMIT}",
            "cc-by-4.0",
            {"train": [("NA", "null"), ("Yes", "Yebo")], "dev": [("No", "Cha")]},
        ),
    ],
    ids=["opus", "hf"],
)
def test_a_source_is_pinned_and_cached_but_a_broken_download_is_not(services, spec, pinned, licence, pairs):
    services.broken = True
    with pytest.raises(DataError, match=r"download of .* is broken"):
        fetched(spec)
    services.broken = False
    origin, found = fetched(spec)
    assert (origin.pinned, origin.licence, found) == (pinned, licence, pairs)
    assert fetched(pinned) == (origin, found)
    services.stop()
    assert fetched(spec) == (origin, found)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("opus:JW300", "no corpus JW300: it was withdrawn"),
        ("opus:Gone", "withdrawn its files"),
        ("opus:Talks@v1", "in v2, not in v1"),
        ("opus:Talks:en-ss", "no en-ss text.*en-zu"),
        ("opus:", "Write opus:CORPUS"),
        ("hf:owner/gone", "misspelt, withdrawn, private"),
        ("hf:owner/talks@v9", "no revision v9"),
        ("hf:owner/talks:en-ss", "en-ss.*en-zu"),
        ("hf:talks", "Write hf:OWNER/NAME"),
    ],
)
def test_each_fault_has_its_message(services, spec, message):
    with pytest.raises(DataError, match=message):
        fetched(spec)


@pytest.mark.parametrize("spec", ["opus:Talks", "hf:owner/talks"])
def test_no_network(services, spec):
    services.stop()
    with pytest.raises(DataError, match=r"Cannot reach .* not cached"):
        fetched(spec)
