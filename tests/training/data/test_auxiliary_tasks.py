import pytest
from datasets import Dataset

import hf_bantu
from hf_bantu.languages import Direction
from hf_bantu.models.marian import language_bias
from hf_bantu.training.data.auxiliary_tasks import denoisings, reversals
from tests import made_up

PAIRS = {
    Direction(source, target): Dataset.from_dict(
        {
            side: [made_up.sentence([(row + word) % 8 for word in range(6)], code) for row in range(8)]
            for side, code in (("source", source), ("target", target))
        }
    )
    for source, target in (("en", "xh"), ("xh", "zu"), ("zu", "xh"))
}


def test_exercises_hold_the_stages_own_text_and_no_new_pair_of_languages():
    [reversal] = reversals(PAIRS, 0.3)
    assert (reversal.direction, reversal.rows[0]["target"]) == (("xh", "en"), "red blue dog cat runs eats")
    restored = denoisings(PAIRS, 0.3, seed=0)
    assert [str(each.direction) for each in restored] == ["en-en", "xh-xh", "zu-zu"]
    assert sum(each.ratio for each in restored) == pytest.approx(0.3)
    for each in restored:
        assert each.rows["source"][:] != each.rows["target"][:]
        assert all(set() < set(row["source"].split()) <= set(row["target"].split()) for row in each.rows)


def test_with_them_a_direction_never_trained_is_answered_in_its_own_language(
    made_up_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(language_bias, "MOST_PENALTY", 0)  # the bias alone would do it too
    settings = {"eval_steps": 999, "num_beams": 1}
    hf_bantu.train("zero_shot", **made_up.options(made_up_corpus, tmp_path, steps=300, **settings))
    words = (tmp_path / "translations" / "test.en-zu.zu").read_text().split()
    assert sum(word in made_up.WORDS["zu"] for word in words) > 0.9 * len(words)
