"""A prepared corpus: opened by `datasets`, read as --data, pushed, and read back."""

import json
import random
import shutil

import pytest
from flask import request
from huggingface_hub import DatasetCard, constants
from markdown_it import MarkdownIt

from hf_bantu.cli import main
from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.errors import DataError
from tests.publishing import stand_in

REPO = "owner/clinic"
HOSTILE = "<script>x</script> [a](b) | {{ 7*7 }}"


@pytest.fixture
def dataset_hub(monkeypatch, tmp_path, request):
    """The stand-in, with its routes for models moved to where datasets have theirs."""
    make_app = stand_in.make_app
    monkeypatch.setattr(stand_in, "make_app", lambda hub: for_datasets(make_app(hub), hub))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return request.getfixturevalue("hub")


def for_datasets(app, hub):
    @app.after_request
    def complete(response):
        if request.endpoint == "create":
            assert request.json["type"] == "dataset"
        elif request.endpoint == "commit":
            for line in map(json.loads, request.get_data().splitlines()):
                if line["key"] == "deletedFile":
                    del hub.repositories[REPO].files[line["value"]["path"]]
        elif request.endpoint == "info" and REPO in hub.repositories:
            card = DatasetCard(hub.repositories[REPO].files.get("README.md", b"---\na: b\n---\n").decode())
            response.data = json.dumps({**response.json, "cardData": card.data.to_dict()})
        return response

    def serve(environ, start):
        path = environ["PATH_INFO"]
        assert not path.startswith(("/api/models/", "/owner/"))
        environ["PATH_INFO"] = path.replace("/api/datasets/", "/api/models/").removeprefix("/datasets")
        return app(environ, start)

    return serve


def table(path, languages, numbers):
    def sentence(language, number):
        letters = random.Random(f"{language} {number}")
        return " ".join("".join(letters.choices("abdeiklmnostu", k=5)) for _ in range(3))

    rows = [languages, *([sentence(language, number) for language in languages] for number in numbers)]
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """Sources whose names are not in order, with terms that look like a date and a missing value."""
    folder = tmp_path_factory.mktemp("given")
    (folder / "terms.csv").write_text("en,zu\n2020-01-01,2020-01-02\nNA,null\n")
    (folder / "sources.toml").write_text(
        f'[news]\nlicence = "CC-BY-NC-4.0"\ncredit = "{HOSTILE}"\n[terms]\nlicence = "MIT and Apache"\n'
        '[web]\nlicence = "MIT"\n'
    )
    return DataOptions(
        data=[
            table(folder / "news.csv", ["en", "zu", "xh"], [*range(60), 1]),
            table(folder / "Mkhabela.csv", ["en", "zu"], range(60, 100)),
        ],
        train=[str(folder / "terms.csv")],
        background=[table(folder / "web.csv", ["en", "zu"], range(100, 130))],
    )


@pytest.fixture(scope="module")
def prepared(given, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared") / "clean"
    options = ["--train", *given.train, "--background", *given.background, "--output", str(folder)]
    assert main(["data", "prepare", *given.data, *options]) == 0
    return folder


@pytest.fixture
def folder(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "clean")


def rows(options):
    if not isinstance(options, DataOptions):
        options = DataOptions(data=[options])
    found = {}
    for bitext in prepare(options).bitexts:
        where = bitext.origin.name, bitext.origin.licence, bitext.role
        found.setdefault((str(bitext.languages), bitext.split), []).extend(
            (*where, pair.source, pair.target) for pair in bitext.pairs
        )
    return found


def without_background(found):
    return {part: [row for row in held if row[2] != "background"] for part, held in found.items()}


def state_a_licence(folder):
    listing = folder / "sources.toml"
    listing.write_text(listing.read_text().replace("[Mkhabela]", '[Mkhabela]\nlicence = "CC-BY-NC-4.0"'))


def push(folder, *options):
    return main(["data", "push", str(folder), REPO, *options])


def test_plain_datasets_opens_it(given, prepared, tmp_path):
    import datasets

    expected = without_background(rows(given))
    for config, pair in ((None, "en-zu"), ("xh-zu", "xh-zu")):
        loaded = datasets.load_dataset(str(prepared), config, cache_dir=str(tmp_path))
        assert list(loaded) == ["train", "validation", "test"]
        assert loaded["train"].features["translation"] == datasets.Translation(pair.split("-"))
        for split, name in zip(("train", "dev", "test"), loaded, strict=True):
            assert [(row["source"], row["role"], *row["translation"].values()) for row in loaded[name]] == [
                (source, *rest) for source, _, *rest in expected[pair, split]
            ]


def test_as_data_it_gives_the_same_rows_in_the_same_order_and_roles(given, folder, tmp_path):
    expected = rows(given)
    assert {row[2] for row in expected["en-zu", "train"]} == {"data", "whole", "background"}
    # With no filter, a pair that was read twice would stay twice.
    assert rows(DataOptions(data=[folder], no_filter="all")) == expected
    assert rows(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "clean")) == expected
    for text in [*folder.glob("train*"), folder / "dev", folder / "test"]:
        shutil.rmtree(text)
    assert rows(folder) == without_background(expected)


def test_the_card_gives_sizes_terms_and_cleaning_and_keeps_text_as_text(prepared):
    card = DatasetCard.load(prepared / "README.md")
    assert (card.data.language, card.data.license) == (["en", "zu", "xh"], "unknown")
    page = MarkdownIt("commonmark").enable("table").render(card.text)
    assert "<td>&lt;script&gt;x&lt;/script&gt; [a](b) | {{ 7*7 }}</td>" in page
    assert all(words in card.text for words in ("| Mkhabela | 40 |", "non-commercial", "1 (duplicate)"))
    assert "web" not in card.text


def test_a_push_reads_back_the_same_and_leaves_the_rest_behind(dataset_hub, folder):
    state_a_licence(folder)
    side = folder / "train-whole/terms.en-zu.zu"
    side.write_text(side.read_text().replace("null", "lutho"))
    with (folder / "README.md").open("a") as card:
        card.write("\nThanks to the nurses.\n")
    assert push(folder) == 0
    files = dataset_hub.repositories[REPO].files
    assert {name.split("/")[0] for name in files} == {
        "README.md",
        "data",
        "hf-bantu-corpus.json",
        "sources.toml",
    }
    assert all(b"web" not in content for content in files.values())
    card = DatasetCard(files["README.md"].decode())
    assert card.data.license == "other"
    assert "Thanks to the nurses." in card.text and f'name = "{REPO}"' in card.text
    assert rows(f"hf:{REPO}") == without_background(rows(folder))
    assert {pair for pair, _ in rows(f"hf:{REPO}:xh-zu")} == {"xh-zu"}
    with pytest.raises(DataError, match="has no config"):
        rows(f"hf:{REPO}:en-ss")

    for side in folder.glob("*/*.xh-zu.*"):
        side.unlink()
    assert push(folder) == 0
    assert not [name for name in files if "xh-zu" in name]


def test_text_without_a_licence_goes_public_only_if_allowed_and_without_its_name(dataset_hub, folder, capsys):
    assert push(folder) != 0
    assert "unknown terms (Mkhabela)" in capsys.readouterr().err
    assert push(folder, "--allow-training-text", "--license", "mit") != 0
    assert "non-commercial" in capsys.readouterr().err
    assert push(folder, "--private", "--dry-run") == 0
    assert dataset_hub.requests == []

    with (folder / "README.md").open("a") as card:
        card.write("\nMost is from Mkhabela.\n")
    assert push(folder, "--allow-training-text", "--license", "cc-by-nc-4.0") == 0
    assert all(b"Mkhabela" not in content for content in dataset_hub.repositories[REPO].files.values())
    sources = {row[:2] for row in rows(f"hf:{REPO}")["en-zu", "train"]}
    assert sources == {
        ("news", "CC-BY-NC-4.0"),
        ("private source 1", "cc-by-nc-4.0"),
        ("terms", "MIT and Apache"),
    }
    assert push(folder, "--private") != 0
    assert "exists and is public" in capsys.readouterr().err


def test_a_private_push_keeps_the_names(dataset_hub, folder):
    assert push(folder, "--private") == 0
    assert dataset_hub.repositories[REPO].private
    assert rows(f"hf:{REPO}") == without_background(rows(folder))


def test_only_a_prepared_corpus_of_real_text_is_pushed(folder, tmp_path, capsys):
    from hf_bantu.corpus.sources.reading import PHRASEBOOK

    assert main(["data", "prepare", str(PHRASEBOOK), "--output", str(tmp_path / "phrases")]) == 0
    table(folder / "notes.csv", ["en", "zu"], range(200, 203))
    for path, words in [
        (tmp_path / "phrases", "--allow-phrasebook"),
        (tmp_path, "data prepare"),
        (folder, "no split"),
    ]:
        assert push(path, "--private", "--dry-run") != 0
        assert words in capsys.readouterr().err
