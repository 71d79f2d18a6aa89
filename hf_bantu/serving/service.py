"""One translator, shared by all requests."""

import numpy as np
from flask import request
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge

from hf_bantu.documents.job import Job
from hf_bantu.languages import Direction
from hf_bantu.languages.likelihoods import languages, log_likelihoods
from hf_bantu.serving.sharing import Turns, batches, pausing
from hf_bantu.translation.drafts import Draft, Segment, text_of
from hf_bantu.translation.translator import Translator

MAX_CHARACTERS = 10_000  # of one text
MAX_TOTAL_CHARACTERS = 200_000  # of a list or a document
MAX_BYTES = 2**20
MAX_FILE_BYTES = 10 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
PREPARED = 10_000  # characters that are split into sentences in one turn, or checked after the model
SAMPLE = 2_000  # characters that tell a language


class Service:
    def __init__(self, translator: Translator) -> None:
        self.translator = pausing(translator, self._give_way)
        self.directions = [Direction.parse(name) for name in translator.directions]
        self.languages = list(dict.fromkeys(code for direction in self.directions for code in direction))
        self._turns = Turns()  # a translation already uses every core

    def job(self, name: str, direction: Direction, column: str | None = None) -> tuple[Job, list[Draft]]:
        """A job for this request, and the list that gains its drafts."""
        drafts: list[Draft] = []
        characters = 0

        def draft(segments: list[Segment]) -> list[Draft]:
            nonlocal characters
            characters += sum(len(text_of(segment)) for segment in segments)
            if characters > MAX_TOTAL_CHARACTERS:
                raise RequestEntityTooLarge(
                    f"There is too much text. Send at most {MAX_TOTAL_CHARACTERS:,} characters at a time."
                )
            groups = batches(segments, lambda segment: len(text_of(segment)), PREPARED)
            new = [translation for group in groups for translation in self._draft(group, direction)]
            drafts.extend(new)
            return new

        return Job(name, draft, direction.source, direction.target, column), drafts

    def _draft(self, segments: list[Segment], direction: Direction) -> list[Draft]:
        with self._turns:
            _check_client()
            return self.translator.draft(segments, to=direction.target, source=direction.source)

    def _give_way(self) -> None:
        self._turns.give_way()
        _check_client()

    def detect(self, text: str) -> dict[str, float]:
        """The model's languages, likeliest first, each with its probability among them in per cent."""
        known = [code for code in self.languages if code in languages()]
        confidences = dict.fromkeys(self.languages, 0.0)
        if known and any(map(str.isalpha, text)):
            scores = log_likelihoods([text[:SAMPLE]])[0, [languages().index(code) for code in known]]
            odds = np.exp(scores.astype(float) - scores.max())
            confidences.update(zip(known, np.round(100 * odds / odds.sum(), 1).tolist(), strict=True))
        return dict(sorted(confidences.items(), key=lambda confidence: -confidence[1]))


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise RequestEntityTooLarge(
            f"The text is too long. Send at most {MAX_CHARACTERS:,} characters at a time."
        )


def _check_client() -> None:
    if request.environ.get("waitress.client_disconnected", bool)():  # as after Cancel on the page
        raise ClientDisconnected
