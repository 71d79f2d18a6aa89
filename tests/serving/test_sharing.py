import time
from concurrent.futures import ThreadPoolExecutor

import hf_bantu
from hf_bantu.serving import service, sharing
from hf_bantu.serving.app import make_app
from tests import made_up
from tests.pretending import Pretender, pretend
from tests.reporting.report_fixtures import sentences


def test_a_short_text_waits_for_one_batch_of_a_long_paragraph(translator, engine, monkeypatch):
    turns = sharing.Turns()
    monkeypatch.setattr(service, "Turns", lambda: turns)
    app, paragraph = make_app(translator), [f"{sentence}." for sentence in sentences("en", 200)]

    def translate(text):
        return app.test_client().post("/translate", json={"text": text, "to": "zu"}).json["translation"]

    engine.gate.clear()
    with ThreadPoolExecutor(3) as clients:
        answers = [clients.submit(translate, " ".join(paragraph))]
        assert engine.asked.wait(30)
        first_batch = len(engine.given)
        for text in ("red", "blue"):
            answers.append(clients.submit(translate, text))
            while len(turns.line) < len(answers) and not answers[-1].done():
                time.sleep(0.001)
        engine.gate.set()
    assert first_batch < len(paragraph) / 4
    assert engine.given[first_batch : first_batch + 2] == ["red", "blue"]
    whole = " ".join(f"{sentence} en-zu" for sentence in paragraph)
    assert [answer.result() for answer in answers] == [whole, "red en-zu", "blue en-zu"]


def test_pausing_changes_no_translation_and_no_doubt(learnt_run, made_up_corpus, monkeypatch):
    monkeypatch.setattr(sharing, "BATCH_CHARACTERS", 50)
    lines = made_up.lines(made_up_corpus, "test", "en-zu", "en")
    texts = [*lines, lines[0].title(), lines[1].upper()]
    unsure = Pretender(str.swapcase, score=lambda text: -1.0)
    unsure.low_score = -0.5
    for translator in (hf_bantu.load(learnt_run), pretend(unsure)):
        pauses = []
        paused = sharing.pausing(translator, lambda pauses=pauses: pauses.append(1))
        found, expected = (
            [(draft.text, draft.doubts) for draft in drafter.draft(texts, to="zu")]
            for drafter in (paused, translator)
        )
        assert found == expected and len(pauses) > 1
