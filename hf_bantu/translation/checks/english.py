"""What the checks know of English. They learn every other language from its pairs with English."""

import re

# "Not only" and "whether or not" deny nothing, and No. 5 is a number.
NEGATION = re.compile(
    r"""\b(?:(?<!\bor\ )not(?!\ (?:only|just)\b)|no(?!\.?\ ?\d)|never|none|nothing|nobody|nowhere|neither|nor
    |cannot|without|\w+n['’]t)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# Another language may say these with a negation, or without one.
IMPLIED_NEGATION = re.compile(
    r"""\b(?:not|un(?!der|lock|i[tvofq])\w{3,}|non\w*|\w*less(?:ness|ly)?|lack\w*|absen\w+|fail\w*|free
    |a(?:sympt|typic)\w+|dis(?:ab|agr|hon|lik|ob|reg|sat)\w+|i(?:lleg|llit|mposs|mprop|rre)\w+
    |in(?:ab|acc|act|adeq|appro|cap|compl|concl|consis|eff|eq|evit|suff|val|vis)\w+
    |negative\w*|rare\w*|seldom|hardly|barely|scarcely|before|prior|except\w*|rather|instead
    |avoid\w*|prevent\w*|refus\w+|ignor\w+|exclu\w+|despite|missing|zero)\b""",
    re.IGNORECASE | re.VERBOSE,
)

_UNITS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# Each with the digits that may stand for it. "One" and "second" are too often no numbers.
NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split(), 2)},
    **{word: str(10 * tens) for tens, word in enumerate(_TENS.split(), 2)},
    **{"hundred": "100", "thousand": "1000", "million": "1000000", "billion": "1000000000"},
    **{"trillion": "1000000000000", "dozen": "12", "half": "1/2", "quarter": "1/4", "third": "3"},
    **{"fourth": "4", "fifth": "5", "sixth": "6", "seventh": "7", "eighth": "8", "ninth": "9", "tenth": "10"},
    **{"twice": "2", "thrice": "3"},
}
NUMBER_WORD = re.compile(rf"\b({'|'.join(NUMBER_WORDS)})(?:s|-?fold)?\b", re.IGNORECASE)
# Another language may say these with a number word.
IMPLIED_NUMBER = re.compile(
    r"\b(?:both|second\w*|doubl\w+|tripl\w+|couple\w*|pairs?|twins?|halve\w+|decades?|centur\w+|fortnight\w*)\b",
    re.IGNORECASE,
)

FUNCTION_WORDS = frozenset(
    """about above according across after again against along already also although among another around
    because been before being below between both cannot could does doing done down during each either else
    even ever every from further have having hence here herself himself however including into itself just
    like many might more most much must myself neither never none once only onto other others ours over same
    shall should since some still such than that their theirs them themselves then there therefore these they
    this those though through thus toward towards under unless until upon very well were what whatever when
    where whereas whether which while whom whose will with within without would your yours yourself
    """.split()  # noqa: SIM905
)
