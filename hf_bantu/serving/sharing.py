"""Requests take turns at the model, a batch of sentences at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from threading import Condition
from typing import TypeVar

from hf_bantu.languages import Direction
from hf_bantu.translation.engines.chain import Hop
from hf_bantu.translation.engines.engine import Engine, Translation
from hf_bantu.translation.translator import Translator

BATCH_CHARACTERS = 1_000  # about eight sentences. Smaller batches shorten the wait, and slow a long text.

Text = TypeVar("Text")


class Turns:
    """A lock that serves in order of arrival. A plain one often goes back to the thread that just had it."""

    def __init__(self) -> None:
        self.line: deque[object] = deque()  # the first has its turn
        self._moved = Condition()

    def __enter__(self) -> None:
        with self._moved:
            self.line.append(ticket := object())
            self._moved.wait_for(lambda: self.line[0] is ticket)

    def __exit__(self, *_: object) -> None:
        with self._moved:
            self.line.popleft()
            self._moved.notify_all()

    def give_way(self) -> None:
        """Go to the back of the line, and wait for the next turn."""
        self.__exit__()
        self.__enter__()


class _PausingEngine(Engine):
    def __init__(self, engine: Engine, pause: Callable[[], None]) -> None:
        self.engine, self.pause, self.low_score = engine, pause, engine.low_score

    @property
    def prefers_curly_quotes(self) -> bool:
        return self.engine.prefers_curly_quotes

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.engine.encode_sources(texts, direction)

    def fits(self, text: str, direction: Direction) -> bool:
        return self.engine.fits(text, direction)

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        translations: dict[str, Translation] = {}
        for batch in batches(sorted(texts, key=len), len, BATCH_CHARACTERS):  # like lengths need less padding
            if translations:
                self.pause()
            translations.update(zip(batch, self.engine.translate(batch, direction, beams), strict=True))
        return [translations[text] for text in texts]


def pausing(translator: Translator, pause: Callable[[], None]) -> Translator:
    """The same translator, calling `pause` between batches.

    It pauses in the engine, as only there is a paragraph already cut into sentences, with its markup safe.
    """

    def route(to: str, source: str | None = None) -> list[Hop]:
        hops = translator._route(to, source)
        return [Hop(_PausingEngine(engine, pause), direction) for engine, direction in hops]

    changed = copy(translator)
    changed._route = route  # type: ignore[method-assign]
    return changed


def batches(texts: Sequence[Text], length: Callable[[Text], int], limit: int) -> Iterator[list[Text]]:
    """In order. A batch ends with the text that brings it to the limit."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += length(text)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
