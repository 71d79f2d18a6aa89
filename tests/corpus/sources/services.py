"""A stand-in for OPUS and the Hub on the loopback, which the real Hub client talks to."""

import hashlib
import io
import json
import re
import zipfile
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit

import pyarrow.parquet

COMMIT, COPY = "a1" * 20, "b2" * 20
CARD = b"""---
configs:
- config_name: en-zu
  data_files:
  - {split: train, path: train.csv}
  - {split: validation, path: dev.csv}
---
"""
TALKS = {"README.md": CARD, "train.csv": b"en,zu\nNA,null\nYes,Yebo\n", "dev.csv": b"en,zu\nNo,Cha\n"}


def parquet(**texts):
    table = pyarrow.Table.from_pylist([texts if "source" in texts else {"translation": texts}])
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


# By name and commit.
REPOSITORIES = {
    "talks": {COMMIT: TALKS},
    "gated": {COMMIT: TALKS},
    "script": {COMMIT: {"script.py": b""}},
    "news": {
        COMMIT: {"README.md": b"", "news.py": b""},
        COPY: {
            "en-hau/train/0000.parquet": parquet(en="Yes", hau="Ee"),
            "en-zul/train/0000.parquet": parquet(en="Yes", zul="Yebo"),
            "en-zul/validation/0000.parquet": parquet(en="No", zul="Cha"),
        },
    },
    "backwards": {
        COMMIT: {
            "README.md": b"---\nconfigs:\n- config_name: zu-en\n  data_files: rows.parquet\n---\n",
            "rows.parquet": parquet(source="Yebo", target="Yes"),
        }
    },
    "flores_plus": {
        COMMIT: {
            f"devtest/{code}_Latn.jsonl": json.dumps({"id": 0, "text": text}).encode()
            for code, text in {"eng": "Yes", "zul": "Yebo", "fra": "Oui"}.items()
        }
    },
}
LISTED = [
    {
        "id": "owner/talks",
        "tags": ["language:en", "language:zu", "language:xh"],
        "cardData": {
            "license": "cc-by-4.0",
            "dataset_info": [
                {"config_name": name, "splits": [{"name": "train", "num_examples": 2}]}
                for name in ("en-zu", "en-fr")
            ],
        },
    },
    {
        "id": "owner/flores_plus",
        "gated": "auto",
        "tags": ["language:eng", "language:zul", "size_categories:1K<n<10K"],
    },
    {"id": "owner/french", "tags": ["language:fr", "language:zu"], "cardData": {"configs": ["odd"]}},
]
# The corpus, its codes and its number of pairs, spelt as OPUS spells them.
OPUS = [
    ("Talks", "en", "zu", 1200),
    ("Talks", "en_GB", "zu", 1300),
    ("Talks", "fr", "zu", 900),
    ("Gone", "en", "zu", ""),
    ("tico-19", "en", "zu", 3071),
    ("QED", "xho", "zul", 60),
    ("CCAligned", "en", "ns", 14139),
    ("Tatoeba", "en", "swh", 5),
    ("KDEdoc", "en_GB", "xh", 7),
]


def moses(corpus, source, target):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in {source: "Yes\n", target: "Yebo\n", "xml": "<links/>"}.items():
            archive.writestr(zipfile.ZipInfo(f"{corpus}.{source}-{target}.{name}"), text)
        archive.writestr(zipfile.ZipInfo("README"), "About")
    return buffer.getvalue()


class Services(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        path = unquote(url.path)
        self.server.requests.append((path, self.headers["Range"]))
        if path == "/opusapi":
            self.opus(dict(parse_qsl(url.query)))
        elif archive := re.fullmatch(r"/(?!Gone)(.+)/(\w+)-(\w+)\.txt\.zip", path):
            self.send_file(moses(*archive.groups())[: -30 if self.server.broken else None])
        elif path == "/api/datasets":
            tags = set(parse_qs(url.query)["filter"]) - {"task_categories:translation"}
            self.send([each for each in LISTED if tags <= set(each["tags"])])
        elif (repo := re.fullmatch(r"(?:/api)?/datasets/owner/(\w+)(.*)", path)) and repo[1] in REPOSITORIES:
            self.hub(*repo.groups())
        else:
            self.send(b"", 404, {"X-Error-Code": "RepoNotFound"})

    def do_POST(self):
        asked = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send([entry for entry in self.tree(TALKS) if entry["path"] == asked.get("paths")])

    do_HEAD = do_GET

    def opus(self, query):
        """A lone `source` is looked for on both sides, as the OPUS API does."""
        entries = [
            {"corpus": name, "source": source, "target": target, "alignment_pairs": pairs}
            | {"version": "v2", "preprocessing": "moses"}
            | {"url": f"http://{self.headers['Host']}/{name}/{source}-{target}.txt.zip"}
            for name, source, target, pairs in OPUS
        ]
        codes = {query.pop(side) for side in ("source", "target") if side in query}
        query = query | {"version": "v2"} if query.get("version") == "latest" else query
        found = [each for each in entries if query.items() <= each.items()]
        self.send({"corpora": [each for each in found if codes <= {each["source"], each["target"]}]})

    def hub(self, name, rest):
        _, action, rest = f"{rest}///".split("/", 2)
        revision, _, file = rest.replace("refs/convert/parquet", COPY).strip("/").partition("/")
        commit = revision or COMMIT
        if (files := REPOSITORIES[name].get(commit)) is None:
            self.send(b"", 404, {"X-Error-Code": "RevisionNotFound"})
        elif action in ("", "revision"):
            card = {"cardData": {"license": "cc-by-4.0"}} if commit == COMMIT else {}
            siblings = [{"rfilename": each} for each in files]
            self.send(
                {"id": f"owner/{name}", "sha": commit, "gated": name == "gated", "siblings": siblings} | card
            )
        elif name == "gated":
            self.send(b"", 401, {"X-Error-Code": "GatedRepo"})
        elif action == "tree" and not file:
            self.send(self.tree(files))
        elif file in files:
            body = b'en,zu\n"cut' if self.server.broken and file == "dev.csv" else files[file]
            self.send_file(body, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(files[file]).hexdigest()})
        else:
            self.send(b"", 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})

    def tree(self, files):
        return [
            {"type": "file", "path": name, "size": len(data), "oid": name} for name, data in files.items()
        ]

    def send_file(self, body, headers=None):
        """While `cuts` lasts, the line drops once 64 bytes of the file are through."""
        start = int(re.sub(r"\D", "", self.headers["Range"] or "0"))
        if start >= len(body) > 0:
            self.send(b"", 416)
            return
        is_cut = self.server.cuts > 0 and len(body) > 200
        self.server.cuts -= is_cut
        headers = {**(headers or {}), "Content-Length": len(body) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        self.send(body[start : 64 if is_cut else None], 206 if start else 200, headers)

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
