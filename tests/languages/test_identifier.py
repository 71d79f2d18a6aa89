from pathlib import Path

import pytest

from hf_bantu.corpus import read_lines
from hf_bantu.languages import Direction, off_target

FLORES = Path(__file__).parents[3] / "shared/corpora/flores/devtest"
EN_ZU = Direction("en", "zu")
ZULU = "Ngiyabonga kakhulu ngokuthi ungisize namuhla ekuseni."
ENGLISH = "Thank you very much for helping me this morning."


def test_other_languages_and_letterless_lines_are_off_target():
    assert off_target([ZULU, ZULU], EN_ZU) == (0, None)
    assert off_target([ZULU, ENGLISH, "", "... 12"], EN_ZU).rate == 0.75
    assert off_target(["", " "], EN_ZU).rate == 1


@pytest.mark.parametrize(
    ("lines", "direction", "others", "reason"),
    [
        ([ZULU], Direction("en", "ss"), (), "does not know siSwati"),
        ([ZULU], EN_ZU, ("ss",), "cannot tell siSwati from isiZulu"),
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
