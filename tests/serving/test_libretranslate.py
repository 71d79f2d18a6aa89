import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from hf_bantu.serving import downloads
from tests.pretending import pretend

XHOSA = "Ndiyabulela kakhulu ngoncedo lwakho, ndiza kubuya ngomso ekuseni"
EN_ZU = {"source": "en", "target": "zu"}


def test_libretranslate_s_own_client(serve):
    client = LibreTranslateAPI(serve(key="secret"), api_key="secret")
    assert client.translate("red\r\nblue", "en", "xh") == "red en-xh\nblue en-xh"
    assert client.translate(XHOSA, "auto", "zu") == f"{XHOSA} xh-zu"
    best = client.detect("The rain came early this year.")[0]
    assert best["language"] == "en" and 90 < best["confidence"] <= 100
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["zu", "xh"]},
        {"code": "zu", "name": "isiZulu", "targets": ["en"]},
        {"code": "xh", "name": "isiXhosa", "targets": ["zu"]},
    ]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ({"q": "red", "api_key": "", "format": "text"}, {"translatedText": "red en-zu"}),
        ({"q": ["red", ""]}, {"translatedText": ["red en-zu", ""]}),
        ({"q": "red", "alternatives": 2}, {"translatedText": "red en-zu", "alternatives": []}),
        (
            {"q": "<p>a &lt; b</p><p>c</p>", "format": "html"},
            {"translatedText": "<p>a &lt; b en-zu</p><p>c en-zu</p>"},
        ),
        (
            {"q": ["12"], "source": "auto"},
            {"translatedText": ["12"], "detectedLanguage": [{"language": "en", "confidence": 0}]},
        ),
    ],
)
def test_the_shape_of_an_answer(url, query, answer):
    assert requests.post(f"{url}translate", json=EN_ZU | query, timeout=60).json() == answer


@pytest.mark.parametrize(
    ("route", "sent", "status", "message"),
    [
        ("translate", {"json": EN_ZU}, 400, "q: Field required"),
        ("translate", {"data": {"q": "red", "target": "zu"}}, 400, "source: Field required"),
        ("translate", {"json": {**EN_ZU, "q": "red", "format": "pdf"}}, 400, "format: Input should be"),
        ("translate", {"json": {**EN_ZU, "q": [1]}}, 400, "q: Input should be"),
        ("translate", {"json": {"q": "red", "source": "auto", "target": "sn"}}, 400, "into sn"),
        ("translate", {"json": {**EN_ZU, "q": ["a" * 9000] * 30}}, 413, "too much text"),
        ("detect", {"json": {"q": ""}}, 400, "q: "),
        ("translate_file", {"data": EN_ZU}, 400, "file: Field required"),
        ("translate_file", {"data": EN_ZU, "files": {"file": ("a.pptx", "x")}}, 400, ".docx .html"),
        ("translate_file", {"data": EN_ZU, "files": {"file": ("a.docx", "x")}}, 400, "not a Word document"),
    ],
)
def test_the_shape_of_an_error(url, route, sent, status, message):
    answer = requests.post(url + route, **sent, timeout=60)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert message in answer.json()["error"]


@pytest.mark.parametrize(("test", "nothing"), [(["test"], [""]), ("test", "")])
def test_weblate_s_check_passes_and_gets_no_text_in_a_wrong_language(serve, engine, test, nothing):
    route = f"{serve(key='secret')}translate"
    check = {"api_key": "secret", "q": test, "source": "en", "target": "de"}
    assert requests.post(route, json=check, timeout=60).json() == {"translatedText": nothing}
    for change, status in ({"q": "red"}, 400), ({"target": "fr"}, 400), ({"api_key": "wrong"}, 403):
        assert requests.post(route, json=check | change, timeout=60).status_code == status
    assert engine.given == []


def test_a_model_that_knows_german_translates_weblate_s_check(serve):
    url = serve(pretend({"test": "Probe"}, "en-de"))
    answer = requests.post(f"{url}translate", json={"q": "test", "source": "en", "target": "de"}, timeout=60)
    assert answer.json() == {"translatedText": "Probe"}


def test_a_file_is_translated_and_kept_for_a_while(url, monkeypatch):
    def upload():
        page = f"<!-- {' ' * 2**21} --><p>{XHOSA}</p>"
        sent = {"data": {"source": "auto", "target": "zu"}, "files": {"file": ("../Incwadi é.html", page)}}
        link = requests.post(f"{url}translate_file", **sent, timeout=60).json()["translatedFileUrl"]
        return requests.get(link, timeout=60)

    answer = upload()
    assert answer.text.endswith(f"<p>{XHOSA} xh-zu</p>")
    assert answer.headers["Content-Disposition"].startswith('attachment; filename="Incwadi e_zu.html"')
    monkeypatch.setattr(downloads, "MINUTES", 0)
    monkeypatch.setattr(downloads, "MAX_FILES", 1)
    assert upload().status_code == requests.get(answer.url, timeout=60).status_code == 404
