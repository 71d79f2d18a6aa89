"""hf:, opus: and `data find`, against the stand-in."""

import json
import logging
import re
import threading
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from hf_bantu.cli import main
from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError
from tests.corpus.sources.services import COMMIT, COPY, Services

YES = [("Yes", "Yebo")]


@pytest.fixture
def services(tmp_path, monkeypatch):
    import datasets
    from huggingface_hub import HfFileSystem, constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Services)
    server.broken, server.cuts, server.requests = False, 0, []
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
            "DOWNLOAD_CHUNK_SIZE": 16,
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
    monkeypatch.setattr("huggingface_hub.file_download.time", SimpleNamespace(sleep=lambda _: None))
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
        ("hf:owner/talks:en-ss", "no config en-ss.*en-zu"),
        ("hf:owner/gated:en-zu", "is gated. Accept its terms"),
        ("hf:owner/script:en-zu", "loading script"),
        ("hf:owner/news", "several configs. Name one, as hf:owner/news:en-zul"),
        ("hf:owner/news:en-zu", "no config en-zu. Name one, as hf:owner/news:en-zul"),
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


@pytest.mark.parametrize(
    ("spec", "pinned", "languages"),
    [
        ("opus:CCAligned:en-nso", "opus:CCAligned:en-ns@v2", ("en", "nso")),
        ("opus:QED:zu-xh", "opus:QED:xho-zul@v2", ("xh", "zu")),
        ("opus:Tatoeba:en-sw", "opus:Tatoeba:en-swh@v2", ("en", "sw")),
        ("opus:KDEdoc:en-xh", "opus:KDEdoc:en_GB-xh@v2", ("en", "xh")),
        ("opus:Talks:en_GB-zu", "opus:Talks:en_GB-zu@v2", ("en", "zu")),
    ],
)
def test_the_codes_of_opus(services, pairs_in, spec, pinned, languages):
    assert fetched(spec)[0].pinned == pinned
    assert pairs_in(spec, languages) == pairs_in(pinned, languages) == YES


def test_a_dataset_with_a_script_is_read_from_its_parquet_copy(services):
    origin, found = fetched("hf:owner/news:en-zul")
    assert (origin.pinned, origin.licence) == (f"hf:owner/news:en-zul@{COPY}", "cc-by-4.0")
    assert found == {"train": YES, "dev": [("No", "Cha")]}
    assert fetched(origin.pinned) == (origin, found)


def test_of_flores_plus_only_the_languages_wanted_are_fetched(services, pairs_in):
    assert fetched("hf:owner/flores_plus")[1] == fetched("hf:owner/flores_plus:zul_Latn")[1] == {"test": YES}
    assert not [path for path, _ in services.requests if "fra_Latn" in path]
    assert pairs_in("hf:owner/flores_plus", ("en", "fr"), pair="en-fr") == [("Yes", "Oui")]


@pytest.mark.parametrize("spec", ["opus:Talks", "hf:owner/news:en-zul"])
def test_a_download_shows_progress_retries_and_is_resumed_by_the_next_command(services, spec, caplog, capsys):
    caplog.set_level(logging.INFO, "hf_bantu")
    services.cuts = 8
    with pytest.raises(DataError, match="is broken"):
        fetched(spec)
    assert services.cuts > 0
    services.requests.clear()
    assert YES in fetched(spec)[1].values()
    assert (
        next(asked for path, asked in services.requests if path.endswith((".zip", ".parquet"))) == "bytes=64-"
    )
    assert "100%" in capsys.readouterr().err


def test_find_lists_the_pair_and_its_relatives_with_arguments_that_work(services, capsys):
    assert main(["data", "find", "--pair", "en-zu", "--json"]) == 0
    offers = [offer for offer in json.loads(capsys.readouterr().out) if not offer["within"]]
    assert [
        tuple(each[name] for name in ("source", "size", "licence", "is_test_set")) for each in offers
    ] == [
        ("opus:Talks:en-zu", 1200, None, False),
        ("hf:owner/talks:en-zu", 2, "cc-by-4.0", False),
        ("opus:Gone:en-zu", None, None, False),
        ("opus:tico-19:en-zu", 3071, "CC0-1.0", True),
        ("hf:owner/flores_plus", "1K<n<10K", None, True),
        ("opus:KDEdoc:en_GB-xh", 7, None, False),
        ("opus:QED:xho-zul", 60, None, False),
    ]
    assert all(fetched(each["source"]) for each in offers if "Gone" not in each["source"])


def test_find_goes_on_without_a_service_that_is_down(services, capsys, monkeypatch):
    monkeypatch.setenv("OPUS_ENDPOINT", f"http://127.0.0.1:{services.server_port}/moved")
    assert main(["data", "find"]) == 0
    printed = capsys.readouterr()
    assert "Cannot reach OPUS" in printed.err
    assert re.search("--test hf:owner/flores_plus +test set: do not train on it; gated", printed.out)
    assert re.search("--background open:en-zu:mafand +in open:en-zu\n", printed.out)
    assert printed.out.endswith("give: --background open:en-zu\n")


@pytest.mark.parametrize("spec", ["hf:owner/backwards:zu-en", "hf:owner/backwards"])
def test_a_config_s_name_gives_the_direction_of_source_and_target(services, pairs_in, spec):
    assert pairs_in(spec, pair="en-zu") == YES
