"""How many n-grams a translation shares with others. Tuning and rescoring have too many for sacrebleu."""

from collections.abc import Sequence

import numpy as np

from hf_bantu.models.statistical.compiling import compiled

WORD_ORDER, CHARACTER_ORDER = 4, 6
ORDERS = WORD_ORDER + CHARACTER_ORDER
_IS_LETTER = np.array([chr(code).isalnum() or chr(code) in "-'" for code in range(0x2100)])
_SLOTS = 2**13  # for each order. In a text with nearly so many n-grams, some would be taken for others.
_VOTE_SLOTS = 2**15
AGREEMENT = ("words", "word_pairs", "five_letters")


def shared_ngrams(translations: Sequence[str], reference: str) -> np.ndarray:
    """(translations, 3, orders): the n-grams in both, in the translation and in the reference.

    The orders are 1 to 4 words, as BLEU has them, then 1 to 6 characters, as chrF has.
    """
    return _count(*_end_to_end([reference, *translations]))


def agreement(texts: Sequence[str], votes: np.ndarray) -> np.ndarray:
    """(texts, systems, AGREEMENT): for each distinct n-gram of a text, the votes of the texts that have it.

    `votes` is (texts, systems).
    """
    return _agree(*_end_to_end(texts), votes)


def comparable(text: str) -> str:
    """The search leaves the first capital to a later step."""
    text = text.lstrip()
    return text[:1].lower() + text[1:]


def _end_to_end(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), np.cumsum([0, *map(len, texts)])


@compiled
def _agree(characters: np.ndarray, starts: np.ndarray, votes: np.ndarray) -> np.ndarray:
    found = np.zeros((*votes.shape, len(AGREEMENT)))
    for kind, (are_words, order) in enumerate(((True, 1), (True, 2), (False, 5))):
        totals, stamps = np.zeros((_VOTE_SLOTS, votes.shape[1])), np.full(_VOTE_SLOTS, -1, np.int32)
        held = []
        for text in range(len(votes)):
            units = _units(characters[starts[text] : starts[text + 1]], are_words)
            for start in range(len(units) - order + 1):
                code = 0
                for at in range(start, start + order):
                    code = (code + units[at]) * 0x2545F4914F6CDD1D
                slot = (code >> 48) & (_VOTE_SLOTS - 1)
                if stamps[slot] != text:
                    stamps[slot] = text
                    held.append((text, slot))
                    for system in range(votes.shape[1]):
                        totals[slot, system] += votes[text, system]
        for text, slot in held:
            for system in range(votes.shape[1]):
                found[text, system, kind] += totals[slot, system]
    return found


@compiled
def _count(characters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(starts) - 1, 3, ORDERS), np.float32)
    wanted, used = np.zeros((2, ORDERS, _SLOTS), np.int16)
    checks, stamps = np.zeros((ORDERS, _SLOTS), np.int32), np.zeros((ORDERS, _SLOTS), np.int16)
    for text in range(len(counts)):
        for first, last in ((0, WORD_ORDER), (WORD_ORDER, ORDERS)):
            units = _units(characters[starts[text] : starts[text + 1]], first == 0)
            for start in range(len(units)):
                code = 0
                for order in range(first, min(last, first + len(units) - start)):
                    code = (code + units[start + order - first]) * 0x2545F4914F6CDD1D
                    slot, check = (code >> 48) & (_SLOTS - 1), np.int32(code >> 16)
                    counts[text, 1, order] += 1
                    if text == 0 and (not wanted[order, slot] or checks[order, slot] == check):
                        wanted[order, slot], checks[order, slot] = wanted[order, slot] + 1, check
                    elif text and checks[order, slot] == check:
                        used[order, slot] = 1 + (used[order, slot] if stamps[order, slot] == text else 0)
                        stamps[order, slot] = text
                        counts[text, 0, order] += used[order, slot] <= wanted[order, slot]
        for order in range(ORDERS):
            counts[text, 2, order] = counts[0, 1, order]
    return counts[1:]


@compiled
def _units(text: np.ndarray, are_words: bool) -> np.ndarray:
    """A number for each word and mark, or for each character but spaces."""
    units, count, is_inside = np.zeros(len(text), np.int64), 0, False
    for character in text:
        is_letter = are_words and (character >= len(_IS_LETTER) or _IS_LETTER[character])
        if character != ord(" "):
            count += not (is_letter and is_inside)
            units[count - 1] = units[count - 1] * 1_000_003 + character
        is_inside = is_letter
    return units[:count]
