import itertools
import random

import numpy as np
import pytest

import hf_bantu
from hf_bantu import Generate, HfBantuError, Plan, Roles, Train
from hf_bantu.languages import Direction
from hf_bantu.models import neural
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.plan.stored import describe_plan
from hf_bantu.runner.stages import synthetic
from hf_bantu.translation.engines.ctranslate2_engine import CTranslate2Engine
from hf_bantu.translation.engines.engine import Translation
from tests import made_up

EN_ZU = Direction("en", "zu")


@pytest.fixture(scope="module")
def mono(tmp_path_factory):
    """Sentences of five words, which the parallel text lacks."""
    path = tmp_path_factory.mktemp("mono") / "stories.zu"
    meanings = random.Random(0).sample(list(itertools.permutations(range(8), 5)), 60)
    path.write_text("\n".join(made_up.sentence(each, "zu") for each in meanings))
    return path


def word_for_word(self, texts, direction, beams):
    words = dict(zip(made_up.WORDS[direction.source], made_up.WORDS[direction.target], strict=True))
    return [" ".join(words[word] for word in text.split()) for text in texts]


def scored(texts):
    return [Translation(text, 0.0) for text in texts]


def outline(name, **roles):
    sizes = {each: 9 for pair in (EN_ZU, Direction("en", "xh")) for each in (pair, pair.reversed())}
    plan = find_recipe(name).plan(Roles(EN_ZU, sizes, **{"monolingual": {"zu": 9}, **roles}), sizes)
    return [
        f"{each.kind} {' '.join(each.directions)}" + "".join(f" +{n}" for n in each.synthetic)
        for each in describe_plan(plan)
        if each.kind != "best" and not each.family
    ]


def test_each_recipe_generates_and_trains_in_its_order():
    reverse, generate = "train zu-en", "generate zu-en"
    assert outline("back_translation") == [reverse, generate, "train en-zu +2"]
    assert outline("back_translation", rounds=2)[3:] == [f"{reverse} +2", generate, "train en-zu +5"]
    both = outline("back_translation", rounds=2, monolingual={"zu": 9, "en": 9})
    assert both[3:] == ["generate en-zu", f"{reverse} +4", generate, "train en-zu +6"]
    assert outline("self_training") == [reverse, generate, f"{reverse} +2", generate, "train en-zu +4"]
    assert outline("transfer_back_translation") == [
        "train en-zu zu-en en-xh xh-en",
        generate,
        "train en-zu +2",
    ]
    assert outline("recommended") == [generate, "train en-zu en-xh +2", "train en-zu +2"]
    assert outline("recommended", monolingual={"xh": 9}) == ["train en-zu en-xh", "train en-zu"]
    with pytest.raises(HfBantuError, match=r"needs monolingual isiZulu text.*--mono"):
        outline("back_translation", monolingual={"xh": 9})


def test_a_malformed_generation_is_refused():
    reverse = Train(("zu", "en"))
    with pytest.raises(HfBantuError, match="never learns"):
        Generate(("en", "zu"), using=reverse)
    with pytest.raises(HfBantuError, match="languages of a direction"):
        Train(("en", "xh"), synthetic=[Generate(("zu", "en"), using=reverse)])
    with pytest.raises(HfBantuError, match="No stage has stage 1"):
        Plan([Generate(("zu", "en"), using="statistical"), reverse])
    with pytest.raises(HfBantuError, match="ends in its model"):
        Plan([reverse, Generate(("zu", "en"), using=reverse)])


def test_the_synthetic_side_is_tagged_mixed_and_named(made_up_corpus, mono, tmp_path, jobs, monkeypatch):
    monkeypatch.setattr(CTranslate2Engine, "translate", lambda *given: scored(word_for_word(*given)))
    options = made_up.options(
        made_up_corpus, tmp_path, synthetic_ratio=3, num_beams=1, scoring_engine="ctranslate2"
    )
    results = hf_bantu.train("self_training", mono=mono, **options)
    text = sorted(mono.read_text().splitlines())
    english = word_for_word(None, text, EN_ZU.reversed(), 1)
    assert not jobs[0].synthetic
    # Self-training learns to write the model's own output; back-translation learns to write real text.
    own, back = jobs[1].synthetic[EN_ZU.reversed()], jobs[2].synthetic[EN_ZU]
    assert sorted(zip(own["source"], own["target"], strict=True)) == [
        (f"<bt> {zu}", en) for zu, en in zip(text, english, strict=True)
    ]
    assert sorted(zip(back["target"], back["source"], strict=True)) == [
        (zu, f"<bt> {en}") for zu, en in zip(text, english, strict=True)
    ]
    assert [stage["pairs"] for stage in results["stages"]] == [300, 60, 360, 60, 360]
    assert results["stages"][-1]["sampling"] == {"en-zu": 0.25, "en-zu synthetic": 0.75}
    card = (tmp_path / "README.md").read_text()
    assert (
        "Their English side is machine translation" in card
        and "3 to 1" in card
        and "| stories | monolingual text |" in card
    )


def test_a_statistical_teacher_translates_the_text_of_either_side(made_up_corpus, mono, tmp_path, jobs):
    zulu = mono.read_text().splitlines()
    english = word_for_word(None, zulu, EN_ZU.reversed(), 1)
    (tmp_path / "more.en").write_text("\n".join(english[:20]))
    options = made_up.options(made_up_corpus, tmp_path / "run", steps=3, num_beams=1)
    results = hf_bantu.train("statistical_teacher", mono=[mono, tmp_path / "more.en"], **options)
    [job] = jobs
    sources = [line.removeprefix("<bt> ") for line in job.synthetic[EN_ZU]["source"]]
    targets = job.synthetic[EN_ZU]["target"][:]
    assert (sorted(targets[:60]), sorted(sources[60:])) == (sorted(zulu), sorted(english[:20]))
    meant = word_for_word(None, sources, EN_ZU, 1)
    assert sum(set(one.split()) == set(other.split()) for one, other in zip(meant, targets, strict=True)) > 70
    assert results["training"]["steps"] == 3
    assert "a statistical system built from the real pairs" in (tmp_path / "run" / "README.md").read_text()


def test_a_family_that_needs_a_budget_cannot_generate_by_name(made_up_corpus, mono, tmp_path):
    recipe = tmp_path / "mine.py"
    recipe.write_text(
        "from hf_bantu import *\n"
        "def recipe(roles, sizes):\n"
        "    pairs = Generate(('zu', 'en'), using='recurrent')\n"
        "    return Plan([pairs, Train(('en', 'zu'), synthetic=[pairs])])"
    )
    with pytest.raises(HfBantuError, match="recurrent model needs a budget"):
        hf_bantu.train(recipe, mono=mono, **made_up.options(made_up_corpus, tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def test_generating_resumes_and_training_goes_on_when_no_pair_is_left(
    made_up_corpus, mono, tmp_path, monkeypatch, caplog
):
    translated = []

    def copy(self, texts, direction, beams):
        translated.append(len(texts))
        if len(translated) == 2:
            raise KeyboardInterrupt
        return scored(texts)

    monkeypatch.setattr(CTranslate2Engine, "translate", copy)
    monkeypatch.setattr(synthetic, "CHUNK_LINES", 25)
    options = made_up.options(made_up_corpus, tmp_path, num_beams=1, scoring_engine="ctranslate2")
    with pytest.raises(KeyboardInterrupt):
        hf_bantu.train("back_translation", mono=mono, **options)
    stages = hf_bantu.train("back_translation", mono=mono, **options)["stages"]
    assert translated[:4] == [25, 25, 25, 10]
    assert [stage["pairs"] for stage in stages] == [300, 0, 300] and stages[1]["removed"] == {"copy": 60}
    assert "No synthetic pair is left" in caplog.text
    other = tmp_path.parent / "other.zu"
    other.write_text("za ze zi zo zu zwa")
    with pytest.raises(HfBantuError, match="monolingual zu"):
        hf_bantu.train("back_translation", mono=other, **options)


def test_embeddings_start_with_each_word_nearest_its_translation(tmp_path, monkeypatch):
    # Each word has its own company, as in a real language: a sentence walks round a ring of words.
    generator = random.Random(0)
    walks = {
        tuple(np.cumsum([generator.randrange(8), *generator.choices([0, 1, 1, 2], k=4)]) % 8)
        for _ in range(2000)
    }
    for language in ("en", "zu"):
        (tmp_path / f"ring.en-zu.{language}").write_text(
            "\n".join(made_up.sentence(each, language) for each in sorted(walks))
        )
    started = {}

    def stop(engine, *_, **__):
        for language in ("en", "zu"):
            ids = [
                each[0] for each in engine.vocabulary.encode([f" {word}" for word in made_up.WORDS[language]])
            ]
            started[language] = engine.model.get_input_embeddings().weight[ids].detach()
        started["pad"] = engine.model.get_input_embeddings().weight[engine.pad_id]
        raise KeyboardInterrupt

    monkeypatch.setattr(neural.fit, "fit", stop)
    with pytest.raises(KeyboardInterrupt):
        hf_bantu.train(
            "cross_lingual_embeddings", **made_up.options(tmp_path, tmp_path / ".run", vocab_size=400)
        )
    assert (started["en"] @ started["zu"].T).argmax(1).tolist() == list(range(8))
    assert not started["pad"].any()
