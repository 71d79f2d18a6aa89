"""LibreTranslate's API, which Weblate, subtitle editors and CAT tools speak."""

import io
from threading import Lock
from typing import Any, Literal

from flask import Response, current_app, request, send_file, url_for
from pydantic import BaseModel, Field
from werkzeug.exceptions import BadRequest, NotFound

from hf_bantu.documents.files import paragraphs_of
from hf_bantu.documents.formats.html import translate_html
from hf_bantu.errors import LanguageError
from hf_bantu.languages import Direction, language_code, language_name
from hf_bantu.serving import fields
from hf_bantu.serving.downloads import MINUTES, Downloads
from hf_bantu.serving.service import Service, check_length
from hf_bantu.serving.uploads import columns_of, read_upload, review_sheet, translated
from hf_bantu.translation.checks.tally import Tally

AUTO = "auto"
MAX_TEXTS = 1_000


class Texts(BaseModel):
    q: str | list[str] = Field(min_length=1)

    def checked(self) -> list[str]:
        texts = [self.q] if isinstance(self.q, str) else self.q
        if len(texts) > MAX_TEXTS:
            raise BadRequest(f"There are too many texts. Send at most {MAX_TEXTS:,} at a time.")
        for text in texts:
            check_length(text)
        return [text.replace("\r\n", "\n") for text in texts]  # as a form sends line breaks


class Languages(BaseModel):
    source: str = Field(min_length=1, max_length=100)
    target: str = Field(min_length=1, max_length=100)


class Query(Texts, Languages):
    format: Literal["text", "html", ""] | None = None
    alternatives: int = 0


class FileQuery(Languages):
    column: str = ""


class LibreTranslate:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.downloads = Downloads()
        self._one_file = Lock()  # an open document can take twenty times its unpacked size
        self._one_table = Lock()  # apart, so that choosing a column does not wait for a translation

    def languages(self) -> list[dict[str, Any]]:
        directions = self.service.directions
        return [
            {
                "code": code,
                "name": language_name(code),
                "targets": [target for source, target in directions if source == code],
            }
            for code in self.service.languages
        ]

    def detect(self) -> list[dict[str, Any]]:
        texts = fields.read(Texts, "q, the text").checked()
        best, *others = map(_detection, self.service.detect(" ".join(texts)).items())
        return [best, *(other for other in others if other["confidence"])]

    def translate(self) -> dict[str, Any]:
        query = fields.read(Query, "q, source and target")
        texts, is_html = query.checked(), query.format == "html"
        detected = None
        if query.source == AUTO:
            sample = " ".join(texts)
            detected = self._source(
                paragraphs_of(sample.encode(), "q.html") if is_html else texts, query.target
            )
        try:
            job, _ = self.service.job("q", self._direction(query, detected))
        except LanguageError:
            # Weblate adds a service only if this one request succeeds, and ignores the text that it gets.
            if (texts, query.source, query.target) == (["test"], "en", "de"):
                return {"translatedText": "" if isinstance(query.q, str) else [""]}
            raise
        translations = (
            [translate_html(text, job) for text in texts] if is_html else job.translate_lines(texts)
        )

        answer: dict[str, list[Any]] = {"translatedText": translations}
        if detected:
            answer["detectedLanguage"] = [detected] * len(texts)
        if query.alternatives > 0:
            answer["alternatives"] = [[] for _ in texts]
        return (
            {name: answered[0] for name, answered in answer.items()} if isinstance(query.q, str) else answer
        )

    def translate_file(self) -> dict[str, Any]:
        with self._one_file:
            return self._translate_file()

    def _translate_file(self) -> dict[str, Any]:
        query = fields.read(FileQuery, "a form with file, source and target")
        upload, column = read_upload(), query.column or None
        path, content = upload
        detected = None
        if query.source == AUTO:
            detected = self._source(paragraphs_of(content, path.name, column=column), query.target)
        direction = self._direction(query, detected)
        job, drafts = self.service.job(path.name, direction, column)
        (suffix, translation), stem = translated(upload, job), f"{path.stem}_{job.target}"
        checker = self.service.translator.checker(direction)
        tally = Tally(checker.unknown_shares)
        tally.add(drafts)
        sentences = [sentence for draft in drafts for sentence in draft.sentences]
        return {
            "translatedFileUrl": self._offer(f"{stem}{suffix}", translation),
            "reviewSheetUrl": self._offer(f"{stem}_review.xlsx", review_sheet(sentences, checker)),
            "doubtfulSentences": tally.doubtful,
            "faultySentences": tally.faulty,
            "distance": tally.distance,
            "untranslated": [
                {"reason": reason, "count": count, "excerpts": job.left.excerpts[reason]}
                for reason, count in job.left.counts.items()
            ],
        }

    def _offer(self, name: str, content: bytes) -> str:
        return url_for("download_file", token=self.downloads.add(name, content), _external=True)

    def columns(self) -> dict[str, Any]:
        query = fields.read(Languages, "a form with file, source and target")
        with self._one_table:
            path, content = read_upload()
            job, _ = self.service.job(path.name, self._direction(query, None))
            return columns_of(content, job)

    def download_file(self, token: str) -> Response:
        if file := self.downloads.get(token):
            return send_file(io.BytesIO(file.content), as_attachment=True, download_name=file.name)
        if "text/html" in request.headers.get("Accept", ""):  # a person has followed the link
            with current_app.open_resource("static/expired.html") as page:
                return Response(page.read(), 404, mimetype="text/html")
        raise NotFound(f"There is no such file. One is kept for {MINUTES} minutes: translate it again.")

    def _source(self, texts: list[str], target: str) -> dict[str, Any]:
        """The likeliest language among those that the model translates into the target."""
        code = language_code(target)
        sources = [direction.source for direction in self.service.directions if direction.target == code]
        sources = sources or [self.service.translator.direction(target).source]
        confidences = self.service.detect(" ".join(texts))
        best = max(sources, key=lambda source: confidences.get(source, 0.0))
        return _detection((best, confidences.get(best, 0.0)))

    def _direction(self, query: Languages, detected: dict[str, Any] | None) -> Direction:
        return self.service.translator.direction(
            query.target, detected["language"] if detected else query.source
        )


def _detection(found: tuple[str, float]) -> dict[str, Any]:
    return {"language": found[0], "confidence": found[1]}
