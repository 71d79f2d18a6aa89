import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Thread
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

import hf_bantu
from hf_bantu.errors import SettingsError
from hf_bantu.serving.app import MAX_BYTES, MAX_CHARACTERS, listen
from tests import made_up

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def translator(learnt_run):
    return hf_bantu.load(learnt_run)


@pytest.fixture(scope="module")
def url(translator):
    server = listen(translator, "127.0.0.1", 0)
    (thread := Thread(target=server.run, daemon=True)).start()
    yield f"http://127.0.0.1:{server.effective_port}/"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)  # in the server's own thread
    thread.join(2)


def test_twenty_clients_at_once_each_get_their_own_answer(url, translator, made_up_corpus):
    lines = made_up.lines(made_up_corpus, "test", "en-zu", "en")
    queries = [{"text": line, "to": to} for line, to in zip(lines, ["zu", "xh"] * 10, strict=True)]
    together = Barrier(20)

    def ask(query):
        together.wait()
        return requests.post(f"{url}translate", json=query, timeout=60).json()["translation"]

    with ThreadPoolExecutor(20) as clients:
        answers = list(clients.map(ask, queries))
    assert answers == [translator.translate(**query) for query in queries] and len(set(answers)) == 20


@pytest.mark.parametrize(
    ("sent", "status", "message"),
    [
        ({"json": {"text": "red", "to": "yo"}}, 400, "This model translates en-zu"),
        ({"json": {"text": "red", "to": "zu", "from": "sn"}}, 400, "from sn"),
        ({"json": {"text": "red"}}, 400, "to: Field required"),
        ({"json": {"text": 5, "to": "zu"}}, 400, "valid string"),
        ({"json": {"text": "\ud800", "to": "zu"}}, 400, "Invalid JSON"),
        ({"json": []}, 400, "should be an object"),
        ({"data": {"text": "red", "to": "zu"}}, 400, "Send JSON"),
        ({"json": {"text": "a" * (MAX_CHARACTERS + 1), "to": "zu"}}, 413, "too long"),
        ({"json": {"text": "a", "to": "z" * MAX_BYTES}}, 413, "too long"),
        ({"json": {"text": "red", "to": "zu"}, "headers": {"Host": "other.example"}}, 400, "not trusted"),
    ],
)
def test_a_bad_request_gets_its_reason_as_json(url, sent, status, message):
    answer = requests.post(f"{url}translate", **sent, timeout=60)
    assert (answer.status_code, message in answer.json()["error"]) == (status, True), answer.text


def test_a_port_in_use_is_explained(url, translator):
    with pytest.raises(SettingsError, match="another --port"):
        listen(translator, "127.0.0.1", urlsplit(url).port)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_in_a_browser(url, translator, monkeypatch):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_BROWSER
        ).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(url)
        text, translation = page.get_by_label("Text"), page.get_by_label("Translation")

        text.fill("red dog runs\n\nbig cat eats")
        page.get_by_role("button").click()
        expect(translation).to_have_js_property("innerText", "za zi zu\n\nzwe zo zwa")

        page.get_by_label("Languages").select_option(label="English to isiXhosa")
        text.press("Control+Enter")
        expect(translation).to_contain_text("xa xi xu")

        text.fill("a" * (MAX_CHARACTERS + 1))
        page.get_by_role("button").click()
        expect(page.locator("#status")).to_contain_text("too long")

        monkeypatch.setattr(translator, "translate", lambda text, **_: text)
        text.fill(markup := "<b>bold</b> &amp; <img src=x>")
        page.get_by_role("button").click()
        expect(translation).to_have_text(markup)
        assert translation.locator("*").count() == 0
        assert all(each.startswith(url) for each in requested)
