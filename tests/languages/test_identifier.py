from pathlib import Path

import numpy as np
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from hf_bantu.corpus import read_lines
from hf_bantu.corpus.cleaning.wrong_language import wrong_lines
from hf_bantu.languages import Direction, in_wrong_language, likelihoods, off_target

FLORES = Path(__file__).parents[3] / "shared/corpora/flores/devtest"
EN_ZU = Direction("en", "zu")
ZULU = "Ngiyabonga kakhulu ngokuthi ungisize namuhla ekuseni."
SISWATI = "Bantfwana badlala ngaphandle futsi batsandza kudla lokumnandzi."
ENGLISH = "Thank you very much for helping me this morning."


def test_other_languages_and_letterless_lines_are_off_target():
    assert off_target([ZULU, ZULU], EN_ZU) == (0, None)
    assert off_target([ZULU, ENGLISH, "", "... 12"], EN_ZU).rate == 0.75
    assert off_target(["", " "], EN_ZU).rate == 1


@pytest.mark.parametrize(
    ("lines", "direction", "others", "reason"),
    [
        ([ZULU], Direction("en", "ve"), (), "does not know Tshivenda"),
        ([ZULU], EN_ZU, ("nr",), "cannot tell isiNdebele (South Africa) from isiZulu"),
        ([], EN_ZU, (), "no text"),
    ],
)
def test_no_rate_comes_with_a_reason(lines, direction, others, reason):
    result = off_target(lines, direction, others)
    assert result.rate is None
    assert reason in result.reason


@pytest.mark.skipif(not FLORES.exists(), reason="needs FLORES")
@pytest.mark.parametrize(("xhosa", "low", "high"), [(0, 0, 0.02), (100, 0.2, 0.3), (400, 0.97, 1)])
def test_isizulu_is_told_from_isixhosa(xhosa, low, high):
    zu, xh = (read_lines(FLORES / f"{name}_Latn.devtest") for name in ("zul", "xho"))
    assert low <= off_target(xh[:xhosa] + zu[xhosa:400], EN_ZU, ["xh"]).rate <= high


def test_many_lines_at_once_get_the_scores_of_the_library():
    lines = [ZULU, "a", ENGLISH.upper(), "Tshivenḓa ndi luambo", "你好,世界", ZULU * 5]
    library, labels = LanguageIdentifier.from_model_file(MODEL_FILE), ["zu", "xh", "en", "zh"]
    ours = likelihoods.classify(["", *lines])[1:, [likelihoods.languages().index(each) for each in labels]]
    for line, scores in zip(lines, ours, strict=True):
        if len(line) > 1:  # it gives no scores where it finds no n-gram
            np.testing.assert_allclose(scores, [dict(library.rank(line))[each] for each in labels], rtol=1e-4)


def test_siswati_is_told_from_isizulu():
    assert (off_target([SISWATI], EN_ZU).rate, off_target([ZULU], EN_ZU).rate) == (1, 0)
    assert off_target([SISWATI, "Sawubona make."], Direction("en", "ss")).rate == 0


def test_a_single_line_is_doubted_only_on_good_evidence():
    lines = [ZULU, ENGLISH, SISWATI, "Microsoft Word", ""]
    assert in_wrong_language(lines, EN_ZU) == [False, True, True, False, False]
    assert not any(in_wrong_language(lines, Direction("en", "ve")))
    assert in_wrong_language([], EN_ZU) == []


@pytest.mark.parametrize("language", ["zu", "ss", "ve"])
def test_the_filter_takes_english_out_of_any_bantu_language(language):
    assert wrong_lines([ZULU, SISWATI, ENGLISH], language, "en", ["language"]) == {ENGLISH}
    assert wrong_lines([SISWATI, ENGLISH], "en", language, ["language"]) == {SISWATI}
    assert wrong_lines([ENGLISH], language, "en", ["ratio"]) == set()
