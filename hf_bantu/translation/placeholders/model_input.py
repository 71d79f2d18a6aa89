"""Show a model a short number for each span, and put the spans where its translation has those numbers.

Numbers are what every family copies best and what isiZulu joins prefixes to, and they need no new token in
a stored model's vocabulary.
"""

import re
from collections.abc import Iterator
from itertools import chain, count
from typing import NamedTuple

from hf_bantu.translation.placeholders.masking import PLACEHOLDER, PLACEHOLDERS, Placeholders, is_placeholder
from hf_bantu.translation.placeholders.positions import insert_word
from hf_bantu.translation.placeholders.sentence import MaskedSentence
from hf_bantu.translation.placeholders.spans import Span, find_spans

# Spans with no word between them move as one, with the brackets around them.
_ATOM = rf"(?:[{PLACEHOLDERS}]|\([{PLACEHOLDERS}](?: ?[{PLACEHOLDERS}])*\)|\[[{PLACEHOLDERS}]\])"
_GROUP = re.compile(rf"""{_ATOM}(?:(?: |[^\w\s()"“”{PLACEHOLDERS}]{{0,2}}){_ATOM})*""")
_NUMBER = re.compile(r"\d+(?:[.,:/–-]\d+)*")
_PREFIX = re.compile(r"(?<!\S)\w{1,6}-$")
_PERCENT = re.compile(r"(?: ?%)?")
_BEFORE_DIRECTIVE = re.compile(r"(?<=\d) ?(?=%[ds])")  # or 5 %d would pass for a percentage
_SHORT_NUMBER = re.compile(r"(?<!\d)[1-9][0-9]{0,3}(?!\d)")
# Seldom written as words, so a model that turns words into digits is unlikely to give one of these.
SPARE_NUMBERS = (37, 43, 58, 62, 79, 86, 94, 47, 53, 68, 73, 89, 96, 34, 57, 64, 78, 83, 97)


class Slot(NamedTuple):
    masked: str
    number: str  # what the model sees in its place
    place: float  # from 0 to 1, in the source
    has_suffix: bool  # as 18th has
    has_prefix: bool


class ModelInput:
    """A masked sentence with no markup, or a part of a long one. `text` is what the model reads."""

    def __init__(self, sentence: str, placeholders: Placeholders) -> None:
        self.masked, self.placeholders = sentence, placeholders
        self.before, body, self.after = self._without_edges(sentence)
        self.slots: list[Slot] = []
        self._spare = map(str, chain(SPARE_NUMBERS, count(101)))
        self._taken: set[str] = set()
        self._length = len(body)
        self.text = _GROUP.sub(self._as_number, body)

    def _without_edges(self, sentence: str) -> tuple[str, str, str]:
        """An emoji or a block's tag at either end stays there, unseen by the model."""

        def is_outside(character: str) -> bool:
            return (
                _is_outside_grammar(self.placeholders[character])
                if is_placeholder(character)
                else character == " "
            )

        inside = [index for index, character in enumerate(sentence) if not is_outside(character)]
        start, end = (inside[0], inside[-1] + 1) if inside else (0, 0)
        if start < end and is_placeholder(sentence[start]):  # a sign stays with its number: ≥ 5
            start = 0
        return sentence[:start], sentence[start:end], sentence[end:]

    def _as_number(self, group: re.Match[str]) -> str:
        """A number stands for itself where it can, since a year and a count take different prefixes."""
        spans = [self.placeholders[placeholder] for placeholder in PLACEHOLDER.findall(group[0])]
        figures = " ".join(span.text for span in spans if span.kind == "number")
        # A model is apt to write a small number as a word, which would then stand beside "2.5 ml".
        own = [
            digits for digits in _SHORT_NUMBER.findall(figures)[:1] if len(digits) > 1 or digits == figures
        ]
        candidates = chain(own, self._spare)
        number = next(digits for digits in candidates if digits not in self._taken)
        self._taken.add(number)

        before = group.string[group.start() - 1 : group.start()]
        after = group.string[group.end() : group.end() + 1]
        # Letters may touch a number, as in ngo2027 and 18th, but would make one unknown word of another span.
        left = (
            is_placeholder(before) or before in (")", "]") or (before.isalpha() and spans[0].kind != "number")
        )
        right = after.isalpha() and spans[-1].kind != "number"
        place = group.start() / max(1, self._length - len(group[0]))
        self.slots.append(Slot(group[0], number, place, after.isalpha(), before.isalpha()))
        return " " * left + number + " " * right

    def restore(self, translation: str, sentence: MaskedSentence) -> str:
        """The translation, masked, with every span in it once. Each repair is noted in `sentence`."""
        text, removed = _without_inventions(translation)
        numbers = list(_NUMBER.finditer(text))
        first = {found[0]: found for found in reversed(numbers)}
        placed = {first[slot.number].start(): slot for slot in self.slots if slot.number in first}
        missing = [slot for slot in self.slots if slot.number not in first]
        put_back = [self.placeholders.visible(slot.masked) for slot in missing]

        result, done = "", 0
        for found in numbers:
            slot = placed.get(found.start())
            if not slot and missing:  # a garbled number shows where the model wanted one
                slot = missing.pop(0)
            result += text[done : found.start()]
            done = found.end()
            if slot:
                result, done = self._with_slot(result, slot, text, done)
            elif put_back or self._echoes_a_span(found[0]):
                removed.append(found[0])
                result = _PREFIX.sub("", result).rstrip()
            else:
                sentence.added.append(found[0])
                result += found[0]
        result = " ".join((result + text[done:]).split())

        for slot in missing:
            result = insert_word(result, slot.masked, slot.place)
        result, crowded = self._kept_apart(result)
        result, moved = self._in_order(result)
        sentence.put_back += put_back + crowded + moved
        sentence.removed += removed
        return self.before + result + self.after

    def _with_slot(self, before: str, slot: Slot, text: str, end: int) -> tuple[str, int]:
        """`before` and the slot, and where to go on in `text`. No sign of the model's may change the span."""
        before = re.sub(r"(?<![^\s(])[-−+.]$", "", before)
        shown = self.placeholders.visible(slot.masked)
        if shown != slot.number:
            before = re.sub(r"(?<![^\W\d])(?:R|[$€£]) ?$", "", before)
            end += len(_PERCENT.match(text, end)[0])  # type: ignore[index]
        first = self.placeholders[PLACEHOLDER.findall(slot.masked)[0]]
        is_option = first.kind == "variable" and shown.startswith("-")  # a prefix would make it ---force
        if is_option or (_is_outside_grammar(first) and len(slot.masked) == 1):
            before = _PREFIX.sub("", before)
            before += " " * (is_option and before[-1:].isalnum())
        elif before[-1:].isalnum() and first.kind in ("number", "address", "name") and shown[0].isalpha():
            before += "-"
        if set(shown) == {"*"}:  # *emphasis* touches its word, from which it was parted for the model
            before = before.rstrip() if slot.has_prefix else before
            end += slot.has_suffix and text.startswith(" ", end)
        is_glued = text[end : end + 1].isalnum() and not slot.has_suffix
        return before + slot.masked + " " * is_glued, end

    def _echoes_a_span(self, number: str) -> bool:
        return any(
            slot.number in number or number in self.placeholders.visible(slot.masked) for slot in self.slots
        )

    def _kept_apart(self, text: str) -> tuple[str, list[str]]:
        """2 and 500 mg, side by side, would read as 2 500 mg."""
        crowded = []
        for slot in self.slots:
            before, _, after = text.partition(slot.masked)
            follows_digit = self.placeholders.visible(before[-2:])[-1:].isdigit()
            if follows_digit and self.placeholders.visible(slot.masked)[:1].isdigit():
                text = f"{before.rstrip()}, {slot.masked}{after}"
                crowded.append(self.placeholders.visible(slot.masked))
        return text, crowded

    def _in_order(self, text: str) -> tuple[str, list[str]]:
        found = [
            placeholder
            for placeholder in PLACEHOLDER.findall(text)
            if self.placeholders[placeholder].kind == "ordered"
        ]
        moves = {ours: right for ours, right in zip(found, sorted(found), strict=True) if ours != right}
        moved = [
            self.placeholders[ours].text
            for ours, right in moves.items()
            if self.placeholders[ours] != self.placeholders[right]
        ]
        return text.translate(str.maketrans(moves)), moved


def _is_outside_grammar(span: Span) -> bool:
    return span.kind == "symbol" or (span.kind == "ordered" and span.text.startswith("<"))


def _without_inventions(translation: str) -> tuple[str, list[str]]:
    """The model saw no address, tag or variable, so any that it wrote is its own."""
    removed: list[str] = []
    while invented := next(_inventions(translation := _BEFORE_DIRECTIVE.sub("  ", translation)), None):
        start, text = invented
        translation = f"{translation[:start]} {translation[start + len(text) :]}"
        removed.append(text)
    return translation, removed


def _inventions(translation: str) -> Iterator[tuple[int, str]]:
    return (
        (start, span.text)
        for start, span in find_spans(translation)
        # What looks like an option may be a stem that has come loose from its prefix.
        if span.kind not in ("number", "symbol") and not span.text.startswith("-")
    )
