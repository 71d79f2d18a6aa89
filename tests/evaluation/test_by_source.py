"""What a run says of a test set from several sources, beside background that it only learnt from."""

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu.cli.score import print_scores
from hf_bantu.publishing.contents import PushOptions
from hf_bantu.records import read_results
from tests import made_up


@pytest.fixture(scope="module")
def run(made_up_corpus, tmp_path_factory):
    """The references of `clinic` are the wrong way round, so that it scores lower than `school`."""
    root = tmp_path_factory.mktemp("sources")

    def write(path, split, rows, order=1):
        for language in ("en", "zu"):
            lines = made_up.lines(made_up_corpus, split, "en-zu", language)[rows]
            lines = [" ".join(line.split()[:: order if language == "zu" else 1]) for line in lines]
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / f"{path}.en-zu.{language}").write_text("\n".join(lines) + "\n")

    write("own/train/school", "train", slice(200))
    write("own/dev/school", "dev", slice(20))
    write("own/test/school", "test", slice(12))
    write("own/test/clinic", "test", slice(12, 20), order=-1)
    write("public/stories", "train", slice(200, 300))
    options = made_up.options(root / "own", root / "run", tuning_rounds=0)
    del options["settings"]["dropout"]
    hf_bantu.train("statistical", background=root / "public", **options)
    return root / "run"


def test_each_source_has_its_scores_and_each_score_its_interval(run, capsys):
    results = read_results(run)
    scores = results.scores["en-zu"]
    school, clinic = scores.by_source["school"], scores.by_source["clinic"]
    assert (school["sentences"], clinic["sentences"]) == (12, 8)
    assert clinic["chrf"] < scores.chrf < school["chrf"]
    low, high = scores.intervals["chrf"]
    assert low < scores.chrf < high
    print_scores(results.as_json()["scores"])
    printed = capsys.readouterr().out
    for text in (printed, (run / "README.md").read_text(encoding="utf-8")):
        assert f"{scores.chrf:.2f} ({low:.1f}-{high:.1f})" in text and f"{clinic['chrf']:.2f} (" in text
    assert "erplexity" not in printed and "perplexity" not in scores.notes


def test_the_card_keeps_training_and_test_text_apart(run):
    card = ModelCard.load(run / "README.md")
    trained, tested = (
        card.text.split("## Training data")[1].split("## Licence")[0].split("## Evaluation data")
    )
    assert "| stories | background |" in trained and "clinic" not in trained
    assert "| clinic | en-zu |" in tested and "stories" not in tested
    assert {result.dataset_name for result in card.data.eval_results} == {
        "school, clinic",
        "clinic",
        "school",
    }


def test_a_public_push_names_no_private_source_in_its_scores(run):
    files = PushOptions(allow_training_text=True).files(run, "owner/model")
    for name in ("README.md", "manifest.json", "results.json"):
        assert b"clinic" not in files[name] and b"private source" in files[name]
