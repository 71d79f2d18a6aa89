"""A sentence on its way into the target language."""

from hf_bantu.translation.placeholders.markup import Markup
from hf_bantu.translation.placeholders.masking import Placeholders


class MaskedSentence:
    """`text` starts as the source without tags. Each model replaces it, and notes what befell it."""

    def __init__(self, source: str, placeholders: Placeholders) -> None:
        self.source, self.placeholders, self.markup = source, placeholders, Markup(source, placeholders)
        self.text = self.markup.text
        self.margin = ""  # what stands before it and stays there, if that may be a part of its meaning
        self.is_approved = False  # it came from the memory
        self.score: float | None = None  # the lowest that a model gave
        self.uncertainty = 0.0  # that score, as a multiple of its engine's `low_score`
        self.agreement: float | None = None  # with a guide's translation, from 0 to 1
        self.put_back: list[str] = []  # the spans that a rule placed
        self.removed: list[str] = []  # what the model invented
        self.added: list[str] = []  # numbers that the source may have had as words, which are kept
        self.forced_terms: list[str] = []  # of the glossary, which a rule placed
        self.loop_cut = self.was_empty = False

    def adopt(self, other: "MaskedSentence") -> None:
        """Take the translation of another wording of the source."""
        vars(self).update(vars(other), source=self.source, markup=self.markup)
