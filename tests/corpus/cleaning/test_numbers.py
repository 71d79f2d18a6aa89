import pytest

from hf_bantu.corpus import read_pairs
from hf_bantu.corpus.cleaning.numbers import differing_numbers
from hf_bantu.languages import Direction

EN_ZU = Direction("en", "zu")


@pytest.mark.parametrize(
    ("english", "zulu", "numbers"),
    [
        ("Take 15 mg.", "Thatha u-150 mg.", {"15", "150"}),
        ("Take 15 mg for 5 days.", "Thatha u-150 mg izinsuku ezinhlanu.", {"15", "5", "150"}),
        ("Take 0.5 ml.", "Thatha u-5 ml.", {"0.5", "5"}),
        ("Take .5 ml.", "Thatha u-5 ml.", {"0.5", "5"}),
        ("Take 1.5 ml.", "Thatha u-15 ml.", {"1.5", "15"}),
        ("Pay R1,000.", "Khokha u-R10 000.", {"1000", "10000"}),
        ("Take a tablet.", "Thatha amaphilisi angu-20.", {"20"}),
        ("Take 2 tablets.", "Thatha amaphilisi amabili.", set()),
        ("Take twenty tablets.", "Thatha amaphilisi angu-20.", set()),
        ("Take 2 tablets for three days.", "Thatha amabili izinsuku ezingu-3.", set()),
        ("Pay R1,000.50 by 2 pm.", "Ngo-14h00 khokha u-R1 000,5.", set()),
        ("Give 5 100 mg tablets on 01.02.2020.", "Ngo-1/2/2020 nika angu-5 ka-100 mg.", set()),
        ("In 2007–08.", "Ngo-2007 kuya ku-2008.", set()),
    ],
)
def test_only_digits_against_other_digits_disagree(english, zulu, numbers):
    assert set(differing_numbers(english, zulu, EN_ZU)) == numbers
    assert set(differing_numbers(zulu, english, EN_ZU.reversed())) == numbers


def test_real_translations_seldom_disagree(shared):
    pairs = read_pairs(shared / "corpora/health/train", EN_ZU)
    assert sum(bool(differing_numbers(*pair, EN_ZU)) for pair in pairs) < len(pairs) / 300
