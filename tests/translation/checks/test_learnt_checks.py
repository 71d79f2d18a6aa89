"""A made-up language that negates inside the verb, and a model that gives whatever a test wants."""

import subprocess
import sys
from random import Random

import openpyxl
import pytest

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext, Pair, Source
from hf_bantu.documents import translate_file
from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.translation import learning
from hf_bantu.translation.checks.evidence import EVIDENCE, read_evidence
from hf_bantu.translation.checks.tally import Tally
from hf_bantu.translation.learning import learn_evidence
from hf_bantu.translation.translator import Hop, Translator
from tests.pretending import Pretender, pretend

EN_ZU, EN_XH = Direction("en", "zu"), Direction("en", "xh")
NOUNS = {"nurses": "onesi", "children": "izingane", "doctors": "odokotela", "mothers": "omama"}
THINGS = {"water": "amanzi", "tablets": "amaphilisi", "bread": "isinkwa", "blankets": "izingubo"}
VERBS = {"want": "fun", "bring": "leth", "wash": "gez", "need": "ding", "find": "thol"}
NUMBERS = {"": "", "two": "kabili", "three": "kathathu", "five": "kahlanu"}
TIMES = {"": "", "today": "namuhla", "tomorrow": "kusasa", "slowly": "kancane"}


def pairs(count, seed):
    random = Random(seed)
    for line in range(count):
        noun, thing, verb, number, time = (
            random.choice(list(words)) for words in (NOUNS, THINGS, VERBS, NUMBERS, TIMES)
        )
        is_negative = random.random() < 0.3
        english = f"{noun} {'never ' * is_negative}{verb} {thing} {number and number + ' times'} {time}"
        own = f"aba{VERBS[verb]}i" if is_negative else f"ba{VERBS[verb]}a"
        other = f"{NOUNS[noun]} {own} {THINGS[thing]} {NUMBERS[number]} {TIMES[time]}"
        yield Pair(" ".join(english.split()), " ".join(other.split()), line)


def corpus_of(*directions, dev=80):
    sizes = ("train", 400, 0), ("dev", dev, 1)
    return Corpus(
        [
            Bitext(Source("made"), "made", direction, split, list(pairs(count, seed)))
            for direction in directions
            for split, count, seed in sizes
        ]
    )


def careless(direction):
    """It garbles some sentences about bread, and scores all of those low."""
    known = {pair.source: pair.target for pair in pairs(80, 1)}
    known |= {target: source for source, target in known.items()}
    engine = Pretender(
        lambda text: known[text][::-1] if "bread" in text and "tomorrow" in text else known[text],
        score=lambda text: -0.6 if "bread" in text else -0.1,
    )
    return [Hop(engine, direction)]


@pytest.fixture(scope="module")
def evidence():
    directions = EN_ZU, EN_ZU.reversed(), Direction("xh", "zu")
    translator = Translator({direction: careless(direction) for direction in directions})
    return learn_evidence(corpus_of(EN_ZU, EN_XH), translator, from_scratch=True)


def faults(evidence, source, translation, pair="en-zu"):
    translator = pretend(lambda _: translation, pair).checking(evidence)
    [draft] = translator.draft(source, to=pair[-2:])
    return {doubt.kind: doubt.message for doubt in draft.doubts if doubt.is_fault}


def test_new_sound_translations_have_few_faults(evidence):
    for pair, order in ("en-zu", 1), ("zu-en", -1):
        found = [faults(evidence, *(new.source, new.target)[::order], pair) for new in pairs(60, 2)]
        assert sum(map(bool, found)) <= 6


@pytest.mark.parametrize(
    ("pair", "source", "translation", "kind", "word"),
    [
        ("en-zu", "mothers never want water", "omama bafuna amanzi", "negation", "never"),
        ("en-zu", "mothers don't want water", "omama bafuna amanzi", "negation", "don't"),
        ("en-zu", "mothers want water", "omama abafuni amanzi", "negation", "abafuni"),
        ("zu-en", "omama abafuni amanzi", "mothers want water", "negation", "abafuni"),
        ("zu-en", "omama bafuna amanzi", "mothers do not want water", "negation", "not"),
        ("xh-zu", "omama abafuni amanzi", "omama bafuna amanzi", "negation", "abafuni"),
        ("en-zu", "nurses wash blankets three times", "onesi bageza izingubo kabili", "number", "three"),
        ("en-zu", "nurses wash blankets", "onesi bageza izingubo kabili", "number", "kabili"),
        ("zu-en", "onesi bageza izingubo kabili", "nurses wash blankets five times", "number", "five"),
        ("en-zu", "doctors bring tablets today", "odokotela baletha namuhla", "omission", "tablets"),
        ("zu-en", "odokotela baletha amaphilisi", "doctors bring", "omission", "amaphilisi"),
    ],
)
def test_a_changed_meaning_is_a_fault_that_names_its_word(evidence, pair, source, translation, kind, word):
    assert f'"{word}"' in faults(evidence, source, translation, pair)[kind]


def test_a_number_word_may_be_written_in_digits(evidence):
    assert "number" not in faults(evidence, "nurses wash blankets three times", "onesi bageza izingubo ka-3")


def test_a_sentence_from_the_memory_is_checked_only_for_its_numbers(evidence):
    approved = [("mothers never want water", "omama"), ("bring 2 tablets", "letha 3")]
    translator = pretend(str).checking(evidence).remembering({EN_ZU: approved})
    drafts = translator.draft([source for source, _ in approved], to="zu")
    assert [list(dict(draft.doubts)) for draft in drafts] == [[], ["number"]]


@pytest.mark.parametrize(
    ("pair", "source", "given", "answer", "expected"),
    [
        ("en-zu", "bring co-trimoxazole today", "bring 37 today", "letha i-37", "letha i-co-trimoxazole"),
        ("en-zu", "find Thabo's water", "find 37's water", "amanzi ka37", "amanzi ka-Thabo"),
        ("en-zu", "nurse washed it quickly", "nurse washed it quickly", "unesi", "unesi"),
        ("zu-en", "omama bafuna uThandiwe", "omama bafuna u-37", "mothers want 37", "mothers want Thandiwe"),
        ("zu-en", "sizobalethela amanzi", "sizobalethela amanzi", "water", "water"),
    ],
)
def test_only_unseen_names_and_terms_are_copied(evidence, pair, source, given, answer, expected):
    assert pretend({given: answer}, pair).checking(evidence).translate(source, to=pair[-2:]) == expected


def test_a_model_that_has_seen_other_text_reads_every_word(evidence):
    translator = pretend({"bring Thabo": "letha uThabo"})
    tuned = evidence.model_copy(update={"from_scratch": False})
    assert translator.checking(tuned).translate("bring Thabo", to="zu") == "letha uThabo"


def test_the_glossary_wins_over_copying(evidence, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("en,zu\nmeasles,isimungumungwane\n")
    translator = pretend(lambda text: text.replace("find", "thola")).checking(evidence).using(glossary=terms)
    assert translator.translate("find measles", to="zu") == "thola isimungumungwane"


def test_the_sheet_has_faults_first_then_the_roughest_and_says_which_checks_ran(evidence, tmp_path):
    model = {
        "mothers want water": ("omama bafuna amanzi", -0.1),
        "mothers want tablets": ("omama bafuna amaphilisi", -0.9),
        "mothers never want water": ("omama bafuna amanzi", -0.1),
    }
    translator = pretend(Pretender(lambda text: model[text][0], score=lambda text: model[text][1]))
    (text := tmp_path / "a.txt").write_text("\n".join(model))

    def sheets(translator):
        translate_file(translator, text, tmp_path / "b.txt", to="zu", review=tmp_path / "review.xlsx")
        return [list(sheet.values)[1:] for sheet in openpyxl.load_workbook(tmp_path / "review.xlsx")]

    assert any(row.startswith("Negations: NOT checked") for [row] in sheets(translator)[1])
    rows, checks = sheets(translator.checking(evidence))
    assert [row[0] for row in rows] == list(model)[::-1]
    assert rows[0][3].startswith("Fault: ") and all(row.endswith(": checked") for [row] in checks)

    workbook = openpyxl.load_workbook(tmp_path / "review.xlsx")
    workbook.active["C2"] = "omama abafuni amanzi"
    workbook.save(tmp_path / "review.xlsx")
    corrected = translator.using(memory=tmp_path / "review.xlsx")
    assert corrected.translate("mothers never want water", to="zu") == "omama abafuni amanzi"


@pytest.mark.parametrize(("text", "is_far"), [("mothers want water", False), ("the court shall sit", True)])
def test_a_text_of_new_words_is_called_far(evidence, text, is_far):
    translator = pretend(str.upper).checking(evidence)
    tally = Tally(translator.checker(EN_ZU).unknown_shares)
    tally.add(translator.draft([text] * 8, to="zu"))
    assert ("100% of its words are new" in tally.distance) == bool(tally.distance) == is_far


def test_too_small_a_dev_set_gives_no_thresholds():
    evidence = learn_evidence(corpus_of(EN_ZU, dev=5), pretend(str), from_scratch=True)
    checks = pretend(str).checking(evidence).checker(EN_ZU).checks
    assert not (checks["Negations"] or checks["Words left out"] or checks["Order by estimated quality"])


def test_the_user_s_own_pairs_are_sampled_before_the_background(monkeypatch):
    monkeypatch.setattr(learning, "MOST_CHARACTERS", 40_000)
    others = [Pair(f"text {line}", f"umbhalo {line}", line) for line in range(30_000)]
    background = Bitext(Source("open"), "open", EN_ZU, "train", others, background=True)
    corpus = Corpus([background, *corpus_of(EN_ZU).bitexts])
    evidence = learn_evidence(corpus, Translator({EN_ZU: careless(EN_ZU)}), from_scratch=True)
    assert "negation" in faults(evidence, "mothers never want water", "omama bafuna amanzi")


def test_the_evidence_is_stored_and_needs_no_heavy_library_to_check(evidence, tmp_path):
    assert read_evidence(tmp_path) is None
    evidence.write(tmp_path)
    assert read_evidence(tmp_path).model_dump() == evidence.model_dump()
    code = """if True:
        import pathlib, sys
        from hf_bantu.languages import Direction
        from hf_bantu.translation.checks.evidence import read_evidence
        from hf_bantu.translation.drafts import Sentence
        from hf_bantu.translation.translator import Translator
        checker = Translator({}, read_evidence(pathlib.Path(sys.argv[1]))).checker(Direction("en", "zu"))
        assert checker.checked(Sentence("never want", "bafuna")).is_faulty
        assert not {"torch", "numba", "scipy"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    (tmp_path / EVIDENCE).write_bytes((tmp_path / EVIDENCE).read_bytes()[:99])
    with pytest.raises(RunError, match="damaged"):
        read_evidence(tmp_path)
