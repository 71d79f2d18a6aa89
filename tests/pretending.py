"""Translators whose model is a function."""

from hf_bantu.languages import Direction
from hf_bantu.translation.engines.engine import Engine, Translation
from hf_bantu.translation.translator import Hop, Translator


class Pretender(Engine):
    """An engine that applies a function, and keeps what it was given."""

    def __init__(self, function=str, limit=300, score=lambda text: 0.0):
        self.function, self.limit, self.score, self.given = function, limit, score, []

    def fits(self, text, direction):
        return len(text) <= self.limit

    def translate(self, texts, direction, beams):
        self.given += texts
        return [Translation(self.function(text), self.score(text)) for text in texts]


def pretend(engine, pair="en-zu"):
    """`engine` may be a function, or a dictionary of all that the model will be asked."""
    if not isinstance(engine, Engine):
        engine = Pretender(engine.__getitem__ if isinstance(engine, dict) else engine)
    direction = Direction.parse(pair)
    return Translator({direction: [Hop(engine, direction)]})


def translate(engine, text):
    return pretend(engine).translate(text, to="zu")
