import json
from concurrent.futures import ThreadPoolExecutor

import evaluate
import pytest
import sacrebleu

import hf_bantu
from hf_bantu.cli import main

TRANSLATIONS = ["the dog runs to the big house", "", "A cat eats."]
REFERENCES = ["the dog runs to the old house", "Nothing came out here", "A cat eats ."]


@pytest.mark.parametrize(
    ("system", "expected"), [("m2m100", [16.62, 51.17, 45.77]), ("byt5", [10.19, 40.29, 35.63])]
)
def test_published_outputs_get_their_known_scores(shared, capsys, system, expected):
    files = shared / f"formats/{system}_en_zul_news.txt", shared / "corpora/mixed/test/mafand.en-zu.zu"
    assert main(["score", "--hyp", str(files[0]), "--ref", str(files[1]), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert [round(scores[name], 2) for name in ("bleu", "chrf", "chrf++")] == expected


def test_every_sentence_counts_as_in_sacrebleu():
    scores = hf_bantu.score(TRANSLATIONS, REFERENCES)
    assert scores["bleu"] == sacrebleu.corpus_bleu(TRANSLATIONS, [REFERENCES]).score
    assert scores["chrf++"] == sacrebleu.corpus_chrf(TRANSLATIONS, [REFERENCES], word_order=2).score
    assert scores["length_ratio"] == 11 / 15
    assert "tok:13a" in scores["signatures"]["bleu"] and "nw:2" in scores["signatures"]["chrf++"]


def test_pre_tokenised_output_gets_one_warning_of_ours(caplog):
    hf_bantu.score(["A cat eats."] * 100, ["A cat eats ."] * 100)
    assert not caplog.messages
    hf_bantu.score(["A cat eats ."] * 100 + ["Yes."], ["A cat eats."] * 101)
    [warning] = caplog.messages
    assert warning.startswith("100 of the 101 translations end in a space and a full stop")


def test_users_can_load_the_metric_and_interleave_two_of_them(tmp_path):
    first, second = (evaluate.load(hf_bantu.METRIC_PATH, cache_dir=tmp_path) for _ in range(2))
    first.add_batch(predictions=TRANSLATIONS, references=REFERENCES)
    second.add_batch(predictions=REFERENCES, references=REFERENCES)
    assert first.compute() == hf_bantu.score(TRANSLATIONS, REFERENCES)
    assert second.compute()["chrf"] == 100


def test_parallel_scoring_does_not_mix():
    jobs = [[" ".join(line.split()[:words]) for line in REFERENCES] for words in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda lines: hf_bantu.score(lines, REFERENCES)["chrf"], jobs))
    assert found == [sacrebleu.corpus_chrf(lines, [REFERENCES]).score for lines in jobs]


@pytest.mark.parametrize(
    ("translations", "references", "message"),
    [
        (["a"], ["a", "b"], "1 translations and 2 references"),
        (["a"], [["a"]], "list of sentences"),
        ("abc", "abc", "list of sentences"),
        ([], [], "empty"),
    ],
)
def test_what_cannot_be_scored_is_refused(translations, references, message):
    with pytest.raises(hf_bantu.HfBantuError, match=message):
        hf_bantu.score(translations, references)
