import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier
from unittest.mock import Mock
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
import requests

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import SettingsError
from hf_bantu.serving.access import Access
from hf_bantu.serving.server import MAX_CONNECTIONS, listen
from hf_bantu.serving.service import MAX_BYTES, MAX_CHARACTERS
from tests import made_up

RED = {"text": "red", "to": "zu"}


def test_twenty_clients_at_once_each_get_their_own_answer(serve, learnt_run, made_up_corpus):
    url = serve(translator := hf_bantu.load(learnt_run))
    lines = made_up.lines(made_up_corpus, "test", "en-zu", "en")
    queries = [{"text": line, "to": to} for line, to in zip(lines, ["zu", "xh"] * 10, strict=True)]
    together = Barrier(20)

    def ask(query):
        together.wait()
        return requests.post(f"{url}translate", json=query, timeout=60).json()

    with ThreadPoolExecutor(20) as clients:
        answers = list(clients.map(ask, queries))
    assert answers == [{"translation": translator.translate(**query)} for query in queries]
    assert len(set(map(str, answers))) == 20


@pytest.mark.parametrize(
    ("sent", "status", "message"),
    [
        ({"json": {"text": "red", "to": "yo"}}, 400, "This model translates en-zu"),
        ({"json": {**RED, "from": "sn"}}, 400, "from sn"),
        ({"json": {"text": "red"}}, 400, "to: Field required"),
        ({"json": {"text": 5, "to": "zu"}}, 400, "valid string"),
        ({"json": {"text": "\ud800", "to": "zu"}}, 400, "Invalid JSON"),
        ({"data": "[" * 10**5, "headers": {"Content-Type": "application/json"}}, 400, "Invalid JSON"),
        ({"json": []}, 400, "should be an object"),
        ({"data": RED}, 400, "Send JSON"),
        ({"json": {"text": "a" * (MAX_CHARACTERS + 1), "to": "zu"}}, 413, "too long"),
        ({"json": {"text": "a", "to": "z" * MAX_BYTES}}, 413, "too long"),
        ({"json": RED, "headers": {"Host": "other.example"}}, 400, "not trusted"),
        ({"data": {"q": "red"}, "headers": {"Origin": "https://other.example"}}, 403, "Another site"),
    ],
)
def test_a_bad_request_gets_its_reason_as_json(url, sent, status, message):
    answer = requests.post(f"{url}translate", **sent, timeout=60)
    assert (answer.status_code, message in answer.json()["error"]) == (status, True), answer.text


@pytest.mark.parametrize(
    "body", [bytes(5 * 2**20), bytes(40 * 2**20), [bytes(2**20)] * 40], ids=[5, 40, "chunks"]
)
def test_a_client_that_sends_all_of_a_huge_body_first_still_gets_its_413(url, body):
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(f"{url}translate", body, {"Content-Type": "application/json"}), timeout=60)
    assert (refusal.value.code, b'"error"' in refusal.value.read()) == (413, True)


def test_idle_connections_keep_nobody_out(url):
    with ExitStack() as stack:
        for number in range(2 * MAX_CONNECTIONS):
            idle = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port)))
            idle.sendall(b"POST /transl" * (number % 2))
        assert requests.post(f"{url}translate", json=RED, timeout=10).json() == {"translation": "red en-zu"}


def test_the_work_of_a_client_that_has_left_is_dropped(url, engine):
    engine.gate.clear()
    lines = [f"{'a' * number} {'word ' * 20}" for number in range(60)]
    with pytest.raises(requests.Timeout):
        requests.post(f"{url}translate", json={**RED, "text": "\n".join(lines)}, timeout=(10, 0.3))
    assert engine.asked.wait(30)
    time.sleep(0.3)
    engine.gate.set()
    assert requests.post(f"{url}translate", json=RED, timeout=60).ok
    time.sleep(0.3)
    assert 1 < len(engine.given) < len(lines) / 2


def test_off_the_loopback_there_is_a_key_unless_the_owner_wants_none():
    first, second = (Access.choose("0.0.0.0", None, public=False).key for _ in range(2))
    assert len(first) >= 24 and first != second
    assert Access.choose("0.0.0.0", None, public=True).key is None
    assert Access.choose("localhost", None, public=False).is_local
    for key, public in ("", False), ("secret", True):
        with pytest.raises(SettingsError, match="--public"):
            Access.choose("0.0.0.0", key, public=public)


@pytest.mark.parametrize(
    ("options", "variable", "key"),
    [([], "", "printed"), ([], "lasting", "lasting"), (["--public"], "", None)],
)
def test_the_command_shows_only_a_key_that_it_made(monkeypatch, capsys, translator, options, variable, key):
    monkeypatch.setenv("HF_BANTU_KEY", variable)
    monkeypatch.setattr("hf_bantu.loading.load", lambda *_, **__: translator)
    monkeypatch.setattr("hf_bantu.serving.server.listen", listen := Mock())  # nothing is opened
    assert main(["serve", "model", "--host", "0.0.0.0", *options]) == 0
    used, printed = listen.call_args.args[-1].key, capsys.readouterr().out
    assert ("printed" if used and used in printed else used) == key


def test_every_route_that_works_needs_the_key(serve):
    url = serve(key="secret")
    query = {"q": "red", "source": "en", "target": "zu"}
    table = {"file": ("a.csv", "English\nred\n")}
    for route, files in ("translate", None), ("detect", None), ("translate_file", table), ("columns", table):
        answers = [
            requests.post(url + route, data={**query, "api_key": key}, files=files, timeout=60)
            for key in (None, "wrong é", "secret")
        ]
        assert [answer.status_code for answer in answers] == [403, 403, 200]
    headers = {"Authorization": "Bearer secret"}
    assert requests.post(f"{url}translate", json=RED, timeout=60).status_code == 403
    assert requests.post(f"{url}translate", json=RED, headers=headers, timeout=60).ok


def test_other_sites_may_read_answers_only_from_a_server_that_is_not_local(serve):
    for access, allowed in ({}, None), ({"public": True}, "*"):
        answer = requests.options(f"{serve(**access)}translate", timeout=60)
        assert answer.headers.get("Access-Control-Allow-Origin") == allowed


def test_a_port_in_use_is_explained(url, translator):
    with pytest.raises(SettingsError, match="another --port"):
        listen(translator, "127.0.0.1", urlsplit(url).port, Access())
