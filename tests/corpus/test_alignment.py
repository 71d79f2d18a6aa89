import json
import random
import textwrap

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.cli import main
from hf_bantu.corpus import DataOptions, prepare, read_lines, read_pairs
from hf_bantu.corpus.alignment.paths import find_band, matches
from hf_bantu.documents.aligning import align_documents
from hf_bantu.languages import Direction
from tests.documents.pdfs import column, pdf
from tests.pretending import pretend

EN_ZU = Direction("en", "zu")


def translations(count, seed=0, lengths=(3, 25)):
    """Word for word, between two made-up languages that have no letter in common."""
    chance = random.Random(seed)
    words = [["".join(chance.choices(each, k=5)) for each in ("aeinrst", "ouklmzb")] for _ in range(400)]
    sentences = (chance.choices(words, k=chance.randint(*lengths)) for _ in range(count))
    return [
        tuple(" ".join(side).capitalize() + "." for side in zip(*each, strict=True)) for each in sentences
    ]


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def aligned(folder, english, zulu, **options):
    found, _ = align_documents(
        write(folder / "a.txt", english), write(folder / "b.txt", zulu), EN_ZU, **options
    )
    return [(each.source, each.target) for each in found]


@settings(max_examples=25)
@given(rows=st.integers(1, 140), columns=st.integers(1, 140), seed=st.integers(0, 99))
def test_likely_pairings_never_overlap_or_cross(rows, columns, seed):
    evidence = np.random.default_rng(seed).normal(0, 6, (4, 4, rows, columns))

    def scores(shape, down, across):
        return evidence[shape][down, across]

    found = matches(scores, find_band(scores, rows, columns), 0.5)
    for side, size in (("source", rows), ("target", columns)):
        used = [row for match in found for row in getattr(match, side)]
        assert used == sorted(set(used) & set(range(size)))


def test_merged_and_missing_sentences_and_passages(tmp_path):
    pairs = translations(500)
    english, zulu = map(list, zip(*pairs, strict=True))
    merged = " ".join(english[20:22]), " ".join(zulu[20:22])
    zulu[20:22] = [merged[1]]
    del english[100:200], zulu[300:380], english[50]
    found = aligned(tmp_path, english, zulu)
    assert merged in found
    assert set(found) <= {*pairs, merged}
    assert len(found) > 300


def test_unrelated_texts_give_nothing(tmp_path, capsys):
    english, zulu = [pair[0] for pair in translations(60)], [pair[1] for pair in translations(60, seed=1)]
    assert main(
        ["data", "align", str(write(tmp_path / "a.txt", english)), str(write(tmp_path / "b.txt", zulu))]
    )
    assert "no sure pair" in capsys.readouterr().err


def test_a_model_settles_what_lengths_cannot(tmp_path):
    pairs = translations(12, lengths=(8, 8))
    english, zulu = [pair[0] for pair in pairs[:9]], [pair[1] for pair in pairs[2:]]
    assert aligned(tmp_path, english, zulu) == []
    assert aligned(tmp_path, english, zulu, translator=pretend(dict(pairs))) == pairs[2:9]


def test_folders_of_paragraphs_to_json_and_to_a_sheet(tmp_path, capsys, caplog):
    pairs = [("=SUM(A1) 2024 is text.", "=SUM(A1) 2024 umbhalo."), *translations(29)]
    for side, (folder, name, form) in enumerate(
        [("en", "Health-EN.html", "<p>{}</p>"), ("zu", "health_zu.txt", "{}")]
    ):
        paragraphs = (" ".join(pair[side] for pair in pairs[i : i + 3]) for i in range(0, 30, 3))
        write(tmp_path / folder / name, map(form.format, paragraphs))
    write(tmp_path / "en/water.txt", ["Boil it."])
    command = ["data", "align", str(tmp_path / "en"), str(tmp_path / "zu"), "--pair", "en-zu"]
    assert main(command) == 0
    printed = capsys.readouterr()
    records = [json.loads(line) for line in printed.out.splitlines()]
    assert [tuple(record["translation"].values()) for record in records] == pairs
    assert all(0.9 <= record["confidence"] <= 1 for record in records)
    assert {record["document"] for record in records} == {"Health-EN.html"}
    assert "water.txt" in printed.err
    command += ["--output", str(tmp_path / "pairs.xlsx")]
    assert main(command) == 0
    caplog.clear()
    assert read_pairs(tmp_path / "pairs.xlsx", EN_ZU) == pairs
    assert not caplog.records
    assert openpyxl.load_workbook(tmp_path / "pairs.xlsx")["Pairs"]["A2"].data_type == "s"
    assert main(command) == 1
    assert "somebody's corrections" in capsys.readouterr().err


def test_sentences_with_no_space_between_them_are_split(tmp_path):
    pairs = translations(20)
    pairs[8:8] = [
        ("Mr.Dube left in 2019 for South Africa.", "UMnu.Dube wahamba ngo-2019 eya eNingizimu Afrika."),
        ("It is at www.gov.za/a.Html since 2020.", "Iku-www.gov.za/a.Html kusukela ngo-2020."),
    ]
    english, zulu = map(list, zip(*pairs, strict=True))
    english[8:10] = [english[8] + english[9]]
    assert aligned(tmp_path, english, zulu) == pairs


def test_a_pair_with_a_part_missing_has_the_lowest_confidence(tmp_path):
    english, zulu = map(list, zip(*translations(80, lengths=(12, 25)), strict=True))
    zulu[40] = " ".join(zulu[40].split()[: len(zulu[40].split()) * 2 // 3]) + "."
    found, _ = align_documents(write(tmp_path / "a.txt", english), write(tmp_path / "b.txt", zulu), EN_ZU)
    assert min(found, key=lambda pair: pair.confidence).source == english[40]
    assert len({round(pair.confidence, 4) for pair in found}) > 20


def test_two_pdfs_whose_pages_break_in_other_places(tmp_path):
    pairs = translations(30, lengths=(8, 25))
    for side, (name, width) in enumerate([("a.pdf", 70), ("b.pdf", 55)]):
        paragraphs = [" ".join(pair[side] for pair in pairs[i : i + 3]) for i in range(0, 30, 3)]
        lines = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs).split("\n")
        (tmp_path / name).write_bytes(pdf(column(*lines[:33]), column(*lines[33:])))
    found, _ = align_documents(tmp_path / "a.pdf", tmp_path / "b.pdf", EN_ZU)
    assert [(pair.source, pair.target) for pair in found] == pairs


def test_cleaning_removes_the_rows_between_a_merged_and_a_split_line(tmp_path, write_sides, caplog):
    english, zulu = map(list, zip(*translations(30), strict=True))
    zulu[25:26] = [zulu[25][:20], zulu[25][20:]]
    zulu[4:6] = [" ".join(zulu[4:6])]
    options = {"data": [write_sides(tmp_path / "a", en=english, zu=zulu)], "split": "100/0/0"}
    corpus = prepare(DataOptions(**options, no_filter=["ratio", "language"]))
    assert corpus.sentences("en") == english[:4] + english[26:]
    assert corpus.removed_counts([EN_ZU]) == {"misaligned": 22}
    assert "first at line 5" in caplog.text
    assert "misaligned" not in prepare(
        DataOptions(**options).continuing({"default_filters": ["empty"]})
    ).removed_counts([EN_ZU])


def test_a_half_translated_table_has_not_slipped(tmp_path, write_sides):
    english, zulu = zip(*translations(90), strict=True)
    stem = write_sides(tmp_path / "a", en=english, zu=[line * (i % 2) for i, line in enumerate(zulu)])
    corpus = prepare(DataOptions(data=[stem], no_filter=["language"]))
    assert corpus.removed_counts([EN_ZU]) == {"empty": 45}


def test_free_translations_are_not_taken_for_a_slip(shared):
    assert "misaligned" not in prepare(
        DataOptions(data=[shared / "corpora/mixed/train/ntrex.en-zu"])
    ).removed_counts([EN_ZU])


def test_real_news_with_sentences_missing(shared, tmp_path):
    sides = [read_lines(shared / f"corpora/mixed/dev/mafand.en-xh.{code}")[:250] for code in ("en", "xh")]
    sides = [[" ".join(line.split()) for line in side] for side in sides]
    chance = random.Random(1)
    found = aligned(tmp_path, *([line for line in side if chance.random() > 0.06] for side in sides))
    right = set(found) & set(zip(*sides, strict=True))
    assert len(right) > 0.95 * len(found)
    assert len(right) > 0.8 * 250 * 0.94**2
