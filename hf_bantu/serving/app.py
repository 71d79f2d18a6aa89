"""The web application: the page, its routes, and LibreTranslate's."""

from collections.abc import Iterator
from typing import Any

from flask import Flask, Response, request
from pydantic import BaseModel, ConfigDict, Field
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from hf_bantu.documents.formats import FORMATS, TABLES
from hf_bantu.errors import HfBantuError
from hf_bantu.languages import language_name
from hf_bantu.serving import fields
from hf_bantu.serving.access import LOCAL, Access
from hf_bantu.serving.libretranslate import LibreTranslate
from hf_bantu.serving.messages import for_visitors
from hf_bantu.serving.service import MAX_BYTES, MAX_CHARACTERS, MAX_FILE_BYTES, Service, check_length
from hf_bantu.serving.uploads import SUFFIXES
from hf_bantu.translation.drafts import Draft
from hf_bantu.translation.translator import Translator

HEADERS = {"Content-Security-Policy": "default-src 'self'", "X-Content-Type-Options": "nosniff"}
# No cookie is used, so another site's page can do no more than any program that it gives the key to.
OTHER_SITES = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
}
TOO_LARGE = (
    f"The request is too long. Send at most {MAX_BYTES // 2**20} MiB of text, "
    f"or a file of {MAX_FILE_BYTES // 2**20} MiB."
)


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    to: str = Field(max_length=100)
    source: str | None = Field(None, alias="from", max_length=100)
    doubts: bool = False
    api_key: str | None = None


def make_app(translator: Translator, access: Access = LOCAL) -> Flask:
    app = Flask(__name__)
    # Checking the Host header keeps out a website that points its own name at 127.0.0.1.
    hosts = ["127.0.0.1", "localhost", "[::1]"] if access.is_local else None
    app.config.update(MAX_CONTENT_LENGTH=MAX_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BYTES, TRUSTED_HOSTS=hosts)
    service = Service(translator)
    libre = LibreTranslate(service)

    app.get("/languages")(libre.languages)
    app.post("/detect")(libre.detect)
    app.post("/translate_file")(libre.translate_file)
    app.post("/columns")(libre.columns)
    app.get("/download_file/<token>")(libre.download_file)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/directions")
    def directions() -> dict[str, Any]:
        return {
            "directions": [
                {"from": source, "to": target, "name": f"{language_name(source)} to {language_name(target)}"}
                for source, target in service.directions
            ]
        }

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/frontend/settings")
    def settings() -> dict[str, Any]:
        return _settings(service, access)

    @app.post("/translate")
    def translate() -> dict[str, Any]:
        names = fields.sent().keys()
        is_libre = "q" in names or ("target" in names and "text" not in names)
        return libre.translate() if is_libre else _translate(service)

    @app.before_request
    def admit() -> None:
        if request.endpoint in ("translate_file", "columns"):
            request.max_content_length = MAX_FILE_BYTES + 2**16  # with the form around it
        if request.method == "POST":
            access.check()

    @app.errorhandler(HfBantuError)
    def refuse(error: HfBantuError) -> tuple[dict[str, Any], int]:
        return {"error": for_visitors(str(error))}, 400

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[dict[str, Any], int]:
        is_vague = error.description == RequestEntityTooLarge.description
        return {"error": TOO_LARGE if is_vague else error.description}, error.code or 500

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(HEADERS if access.is_local else HEADERS | OTHER_SITES)
        return response

    return app


def _settings(service: Service, access: Access) -> dict[str, Any]:
    first = service.directions[0]._asdict()
    return {
        "charLimit": MAX_CHARACTERS,
        "fileLimit": MAX_FILE_BYTES,
        "frontendTimeout": 500,
        "apiKeys": access.key is not None,
        "keyRequired": access.key is not None,
        "suggestions": False,
        "filesTranslation": True,
        "supportedFilesFormat": list(SUFFIXES),
        "tableFormats": [suffix for suffix, kind in FORMATS.items() if kind in TABLES],
        "language": {side: {"code": code, "name": language_name(code)} for side, code in first.items()},
    }


def _translate(service: Service) -> dict[str, Any]:
    if not request.is_json:
        raise BadRequest("Send JSON, with the header Content-Type: application/json, or a form with q.")
    query = fields.read(Query, '{"text": "...", "to": "zu"}, and "from" if you wish')
    check_length(query.text)
    job, drafts = service.job("text", service.translator.direction(query.to, query.source))
    answer: dict[str, Any] = {"translation": job.translate_lines([query.text])[0]}
    if query.doubts:
        answer["pieces"] = list(_pieces(drafts))
    return answer


def _pieces(drafts: list[Draft]) -> Iterator[dict[str, Any]]:
    """The translation, cut so that each doubtful sentence is a piece."""
    for number, draft in enumerate(drafts):
        sure, rest = "\n" * bool(number), draft.text
        for sentence in draft.sentences:
            before, found, after = rest.partition(sentence.text) if sentence.text in rest else ("", rest, "")
            sure, rest = sure + before, after
            if sentence.doubts:
                yield {"text": sure, "doubts": []}
                piece = {"text": found, "doubts": [doubt.message for doubt in sentence.doubts]}
                yield piece | {"faults": [doubt.message for doubt in sentence.doubts if doubt.is_fault]}
            sure = "" if sentence.doubts else sure + found
        yield {"text": sure + rest, "doubts": []}
