"""Text to subwords and back. A subword that begins a word begins with a space.

The subwords are made of characters, not bytes: a phrase could end in half a character.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer, models, trainers

from hf_bantu.models.statistical.ngrams import Sentences

# The ids before the subwords. Padding is 0, so that a phrase sorts before those that extend it.
PAD, UNKNOWN, BOUNDARY = range(3)
RESERVED = ["<pad>", "<unk>", "</s>"]
# Every number is learnt as this one, so that "in 0" can give "ngo-0" for any year.
ANY_NUMBER = "0"
FEWEST_LETTERS_A_SUBWORD = 2.5  # a new word that shatters into less has no known stem

# An address, a number, a word, or any other character.
_WORD = re.compile(r" ?(?:(?:https?://|www\.|[\w.+-]+@)\S*[\w/]|\d+(?:[.,:]\d+)+|[\w\u0300-\u036f]+|\S)")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
# The first word of a sentence or of a quotation.
_OPENING = re.compile(r"""(?:^|[.?!]["'”’]* | ["'“‘])\W*(\w+)""")
_SPACING = [
    (re.compile(r"([,;])(?=[^\W\d_])"), r"\1 "),
    (re.compile(r" ([,;.?!])(?= |$)"), r"\1"),
    (re.compile(r"([“‘(\[]) +"), r"\1"),
    (re.compile(r" +([”)\]])"), r"\1"),
]


class Subword(NamedTuple):
    id: int  # UNKNOWN for text that is copied
    text: str
    opens_new_word: bool = False  # one that training did not see
    is_number: bool = False  # looked up as ANY_NUMBER


class SourceSubwords:
    """Sources are looked up without their case and spacing, which only copied text keeps."""

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str], *, learnt_numbers: bool) -> None:
        self.tokenizer, self.words, self.learnt_numbers = tokenizer, frozenset(words), learnt_numbers
        self._number_id = tokenizer.token_to_id(f" {ANY_NUMBER}") if learnt_numbers else None
        self._parts = lru_cache(2**15)(self._tokenize)

    @classmethod
    def learn(
        cls, texts: Iterable[str], size: int, numbers: bool = True
    ) -> tuple["SourceSubwords", Sentences]:
        """With the ids of each text."""
        text = _Words.of(map(_plain, _training_words(text, numbers)) for text in texts)
        tokenizer, spelt = text.learn_subwords(size)
        return cls(tokenizer, text.distinct, learnt_numbers=numbers), text.in_subwords(spelt)

    def split(self, text: str) -> list[Subword]:
        subwords: list[Subword] = []
        openings = {match.end() for match in _OPENING.finditer(text)}
        for match in _WORD.finditer(f" {text}"):
            word = match[0]
            parts = self._parts(_plain(word))
            if self._number_id and _NUMBER.fullmatch(word.strip()):
                subwords.append(Subword(self._number_id, word, is_number=True))
            elif not self._is_copied(word, parts, is_opening=match.end() - 1 in openings):
                first = word if len(parts) == 1 else parts[0].text
                subwords += [Subword(parts[0].id, first, _plain(word) not in self.words), *parts[1:]]
            elif subwords and subwords[-1].id == UNKNOWN:  # joined, so that they keep their order
                subwords[-1] = Subword(UNKNOWN, subwords[-1].text + word)
            else:
                subwords.append(Subword(UNKNOWN, word))
        return subwords

    def _tokenize(self, word: str) -> list[Subword]:
        return [Subword(token.id, token.value) for token in self.tokenizer.model.tokenize(word)]

    def _is_copied(self, word: str, parts: list[Subword], *, is_opening: bool) -> bool:
        if any(map(str.isdigit, word)):
            return True
        if _plain(word) in self.words:
            return False
        letters = word.strip()
        is_name = letters[0].isupper() and not is_opening
        is_shattered = len(letters) < FEWEST_LETTERS_A_SUBWORD * len(parts)
        return is_name or is_shattered or not letters.isalpha() or any(part.id == UNKNOWN for part in parts)


def learn_target_subwords(
    texts: Sequence[str], size: int, numbers: bool = True
) -> tuple[list[str], Sentences, Sentences, np.ndarray]:
    """The subwords by id, the ids of each text, those of each distinct word, and how often that occurs."""
    text = _Words.of(_training_words(text, numbers) for text in without_opening_capitals(texts))
    tokenizer, spelt = text.learn_subwords(size)
    vocabulary = tokenizer.get_vocab()
    counts = np.bincount(text.sentences.ids)
    return sorted(vocabulary, key=vocabulary.__getitem__), text.in_subwords(spelt), spelt, counts


def without_opening_capitals(texts: Sequence[str]) -> list[str]:
    """A word keeps its capital if it more often has one inside a sentence."""
    inside = Counter(word for text in texts for word in re.findall(r"\w+", _OPENING.sub(" ", text)))

    def usual(match: re.Match[str]) -> str:
        word = match[1]
        lowered = word[0].lower() + word[1:]
        return match[0].removesuffix(word) + (word if inside[word] > inside[lowered] else lowered)

    return [_OPENING.sub(usual, text) for text in texts]


def join(subwords: Sequence[Subword], source: str) -> str:
    """The translation as text, which has capitals if its source has."""
    text, copied = "", set()
    for before, subword in zip([None, *subwords], subwords, strict=False):
        if before and UNKNOWN in (before.id, subword.id) and text[-1].isalnum() and subword.text[0].isalnum():
            text += " "
        text += subword.text
        if subword.id == UNKNOWN:
            copied.update(re.findall(r"\w+", subword.text))
    opens_small = next(filter(str.isalpha, source), "").islower()

    def capital(match: re.Match[str]) -> str:
        word = match[1]
        if word in copied or source == source.lower() or (opens_small and match.start() == 0):
            return match[0]
        return match[0].removesuffix(word) + word[0].upper() + word[1:]

    return _OPENING.sub(capital, " ".join(_spaced(text, source).split()))


def _spaced(text: str, source: str) -> str:
    """Phrases bring the spaces that their marks had elsewhere. Marks that the source spaces oddly stay so."""
    for odd, mended in _SPACING:
        if not odd.search(source):
            text = odd.sub(mended, text)
    if text.count('"') % 2 == 0 and not re.search(r'\d"|\w"\w', source):  # inches, or no quotation
        text = re.sub(
            r'" *([^"]*?) *"(\w?)', lambda quote: f' "{quote[1]}"{quote[2] and " " + quote[2]}', text
        )
        text = re.sub(r'([(\[]|\w-) +"', r'\1"', text)
    return text


def with_one_number(text: str) -> str:
    return _NUMBER.sub(ANY_NUMBER, text)


def _training_words(text: str, numbers_as_one: bool) -> list[str]:
    if numbers_as_one:
        text = with_one_number(text)
    return _WORD.findall(" " + " ".join(text.split()))


def _plain(word: str) -> str:
    return " " + word.strip().lower()


class _Words(NamedTuple):
    """A text as the numbers of its words, which takes far less memory than the words do."""

    distinct: list[str]
    sentences: Sentences

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> "_Words":
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, starts = array("i"), [0]
        for words in sentences:
            ids.extend(map(numbers.__getitem__, words))
            starts.append(len(ids))
        return cls(list(numbers), Sentences(np.array(ids, np.int32), np.array(starts)))

    def learn_subwords(self, size: int) -> tuple[Tokenizer, Sentences]:
        """With the ids of each distinct word."""
        tokenizer = Tokenizer(models.BPE(unk_token=RESERVED[UNKNOWN]))
        trainer = trainers.BpeTrainer(vocab_size=size, special_tokens=RESERVED, show_progress=False)
        # With no pre-tokenizer, each string is one word.
        repeats = (
            [word] * times
            for word, times in zip(self.distinct, np.bincount(self.sentences.ids).tolist(), strict=True)
        )
        tokenizer.train_from_iterator(repeats, trainer)
        model = tokenizer.model
        return tokenizer, Sentences.of(
            [[token.id for token in model.tokenize(word)] for word in self.distinct]
        )

    def in_subwords(self, spelt: Sentences) -> Sentences:
        words = spelt.select(self.sentences.ids)
        return Sentences(words.ids, words.starts[self.sentences.starts])
