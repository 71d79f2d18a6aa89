"""The web application, and the server that runs it."""

import logging
from threading import Lock
from typing import Any

from flask import Flask, Response, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from waitress.server import create_server
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from hf_bantu.errors import HfBantuError, SettingsError
from hf_bantu.languages import Direction, language_name
from hf_bantu.translation.translator import Translator

MAX_CHARACTERS = 10_000
MAX_BYTES = 2**17  # JSON can spend 12 bytes on a character
THREADS = 32
LOOPBACK = ("127.0.0.1", "localhost")
HEADERS = {"Content-Security-Policy": "default-src 'self'", "X-Content-Type-Options": "nosniff"}


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    to: str = Field(max_length=100)
    source: str | None = Field(None, alias="from", max_length=100)


def make_app(translator: Translator, *, local_only: bool = True) -> Flask:
    app = Flask(__name__)
    # Checking the Host header keeps out a website that points its own name at 127.0.0.1.
    app.config.update(MAX_CONTENT_LENGTH=MAX_BYTES, TRUSTED_HOSTS=list(LOOPBACK) if local_only else None)
    one_at_a_time = Lock()  # a translation already uses every core

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/directions")
    def directions() -> dict[str, Any]:
        return {
            "directions": [
                {"from": source, "to": target, "name": f"{language_name(source)} to {language_name(target)}"}
                for source, target in map(Direction.parse, translator.directions)
            ]
        }

    @app.post("/translate")
    def translate() -> dict[str, str]:
        query = _query()
        with one_at_a_time:
            return {"translation": translator.translate(query.text, to=query.to, source=query.source)}

    @app.errorhandler(HfBantuError)
    def refuse(error: HfBantuError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[dict[str, Any], int]:
        if error.code == 413:
            return {
                "error": f"The text is too long. Send at most {MAX_CHARACTERS:,} characters at a time."
            }, 413
        return {"error": error.description}, error.code or 500

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    return app


def _query() -> Query:
    # Another site's page can send a form here without asking, but not JSON.
    if not request.is_json:
        raise BadRequest("Send JSON, with the header Content-Type: application/json.")
    try:
        query = Query.model_validate_json(request.get_data())
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise BadRequest(f'{fault}. Send {{"text": "...", "to": "zu"}}, and "from" if you wish.') from None
    if len(query.text) > MAX_CHARACTERS:
        raise RequestEntityTooLarge
    return query


def listen(translator: Translator, host: str, port: int) -> Any:
    """A bound waitress server: `run` starts it. Port 0 takes any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting in line is no fault
    try:
        return create_server(
            make_app(translator, local_only=host in LOOPBACK),
            host="127.0.0.1" if host in LOOPBACK else host,
            port=port,
            threads=THREADS,
            max_request_body_size=8 * MAX_BYTES,  # past this, the body is not even read
        )
    except (OSError, ValueError, OverflowError) as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port}: {error}. Give another --port or --host."
        ) from error
