"""Lift the tags out of a sentence, and lay them on its translation."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from hf_bantu.translation.placeholders.masking import PLACEHOLDER, Placeholders, is_placeholder
from hf_bantu.translation.placeholders.positions import SURE_LIKENESS, WORD, nearest_words


class Tag(NamedTuple):
    placeholder: str
    at: int  # in the text without tags


class Markup:
    """The tags of a masked sentence, and its `text` without them."""

    def __init__(self, sentence: str, placeholders: Placeholders) -> None:
        self.placeholders = placeholders
        characters: list[str] = []
        tags = []
        for character in sentence:
            if placeholders.is_markup(character):
                tags.append(Tag(character, len(characters)))
            elif character != " " or characters[-1:] not in ([], [" "]):
                characters.append(character)
        self.text = "".join(characters).rstrip()
        self.tags = [Tag(placeholder, min(at, len(self.text))) for placeholder, at in tags]
        self.pairs = self._pairs()

    def _pairs(self) -> list[tuple[Tag, Tag]]:
        """Those that open and close in this sentence."""
        opened, pairs = [], []
        for tag in self.tags:
            kind = self.placeholders[tag.placeholder].kind
            if kind == "open":
                opened.append(tag)
            elif kind == "close" and opened:
                pairs.append((opened.pop(), tag))
        return pairs

    def phrases(self) -> list[str]:
        """The marked words. Their own translations show where they are in the sentence's."""
        inside = [self.text[first.at : last.at].strip() for first, last in self.pairs]
        return [phrase for phrase in inside if any(map(str.isalpha, phrase)) and phrase != self.text]

    def lay_on(self, translation: str, phrases: Mapping[str, str]) -> tuple[str, bool]:
        """The translation with every tag, and whether a tag's place had to be guessed."""
        places = {tag.placeholder: self._anchored(tag, translation) for tag in self.tags}
        guesses = {
            tag.placeholder: self._guessed(tag, translation)
            for tag in self.tags
            if places[tag.placeholder] is None
        }
        unsure = set(guesses)
        for first, last in self.pairs:
            phrase = self.text[first.at : last.at].strip()
            if phrase in phrases and (first.placeholder in guesses or last.placeholder in guesses):
                shares = first.at / len(self.text), last.at / len(self.text)
                start, end, likeness = nearest_words(translation, phrases[phrase], *shares)
                spans = [
                    translation.find(placeholder)
                    for placeholder in PLACEHOLDER.findall(phrase)
                    if placeholder in translation
                ]
                guesses[first.placeholder] = min([start, *spans])
                guesses[last.placeholder] = max([end, *(at + 1 for at in spans)])
                if likeness >= SURE_LIKENESS:
                    unsure -= {first.placeholder, last.placeholder}
        wanted = [Tag(placeholder, guesses.get(placeholder, at or 0)) for placeholder, at in places.items()]

        tags = sorted(wanted, key=lambda tag: tag.at)
        is_tangled = self._nesting(tags) != self._nesting(self.tags)
        if is_tangled:  # the source's order is always well formed
            tags = [Tag(source.placeholder, moved.at) for source, moved in zip(self.tags, tags, strict=True)]
        if translation != self.text:
            placed, tags = tags, self._around_words(tags, translation)
            unsure.update(tag.placeholder for tag in set(tags) - set(placed))
        for placeholder, at in reversed(tags):
            translation = translation[:at] + placeholder + translation[at:]
        return translation, bool(unsure) or is_tangled

    def _around_words(self, tags: list[Tag], translation: str) -> list[Tag]:
        """The same tags in the same order, moved so that each pair that held a word still holds one."""
        words = [word.span() for word in WORD.finditer(translation)]
        starts, ends = [start for start, _ in words], [end for _, end in words]
        closing = {
            first.placeholder: last.placeholder
            for first, last in self.pairs
            if WORD.search(self.text, first.at, last.at)
        }
        opening = {last: first for first, last in closing.items()}
        places = dict(tags)

        at = 0
        for tag in places:  # an empty pair takes the next word, and pushes on the tags after it
            at = max(at, places[tag])
            if tag in closing:
                at += translation[at : at + 1] == " "
            elif tag in opening and not WORD.search(translation, places[opening[tag]], at):
                following = bisect_right(ends, at)
                at = ends[following] if following < len(ends) else at
            places[tag] = at
        for tag in reversed(places):  # where no word was left, it takes the one before
            at = min(at, places[tag])
            if tag in opening:
                at -= translation[at - 1 : at] == " "
            elif tag in closing and not WORD.search(translation, at, places[closing[tag]]):
                preceding = bisect_left(starts, at) - 1
                at = starts[preceding] if preceding >= 0 else at
            places[tag] = at
        return [Tag(*place) for place in places.items()]

    def _anchored(self, tag: Tag, translation: str) -> int | None:
        """The place of a tag that is at an end of the sentence, or that holds on to a span."""
        if translation == self.text:
            return tag.at
        before, after = self.text[: tag.at], self.text[tag.at :]
        if self.placeholders[tag.placeholder].kind == "open":
            if self._holds_only_spans(tag) and after.lstrip()[0] in translation:
                return translation.index(after.lstrip()[0])
        elif is_placeholder(before[-1:]) and before[-1] in translation and after:
            return translation.index(before[-1]) + 1
        elif self._ends_spans(tag) and is_placeholder(span := before.rstrip()[-1]) and span in translation:
            return translation.index(span) + 1
        if not before:
            return 0
        if not after:
            return len(translation)
        if not WORD.search(after):  # before the full stop
            return max((word.end() for word in WORD.finditer(translation)), default=len(translation))
        return None

    def _ends_spans(self, tag: Tag) -> bool:
        """It stands at the end of a pair that holds only spans, such as a picture's link."""
        place = self.tags.index
        return any(
            tag.at == last.at and place(tag) <= place(last) and self._holds_only_spans(first)
            for first, last in self.pairs
        )

    def _holds_only_spans(self, opening: Tag) -> bool:
        inside = "".join(self.text[first.at : last.at] for first, last in self.pairs if first == opening)
        return (
            is_placeholder(inside.lstrip()[:1]) and not any(map(str.isalpha, inside)) and inside != self.text
        )

    def _guessed(self, tag: Tag, translation: str) -> int:
        is_opening = self.placeholders[tag.placeholder].kind == "open"
        edges = [word.start() if is_opening else word.end() for word in WORD.finditer(translation)]
        wanted = tag.at / len(self.text) * len(translation)
        return min(edges, key=lambda at: abs(at - wanted), default=0)

    def _nesting(self, tags: list[Tag]) -> dict[str, tuple[str, ...]]:
        """What each tag lies inside. One that closes an earlier sentence's tag divides this sentence."""
        inside: list[str] = []
        nesting = {}
        for placeholder, _ in tags:
            nesting[placeholder] = tuple(inside)
            kind = self.placeholders[placeholder].kind
            if kind == "close" and inside and self.placeholders[inside[-1]].kind == "open":
                inside.pop()
            elif kind != "mark":
                inside.append(placeholder)
        return nesting

    def keep_given_tags(self) -> None:
        """Forget the tags that were typed in the text, for a translation that has its own."""
        self.tags = [tag for tag in self.tags if self.placeholders[tag.placeholder].given]
        self.pairs = self._pairs()
