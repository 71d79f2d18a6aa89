from contextlib import ExitStack
from threading import Event, Thread

import pytest
from waitress import wasyncore

from hf_bantu.languages import Direction
from hf_bantu.serving.access import Access
from hf_bantu.serving.server import listen
from hf_bantu.translation.engines.engine import Translation
from hf_bantu.translation.translator import Hop, Translator
from tests.pretending import Pretender


class Gated(Pretender):
    """It ends a sentence with its direction, says nothing for "silent", and waits while its gate is shut."""

    def __init__(self):
        super().__init__()
        self.gate, self.asked = Event(), Event()
        self.gate.set()

    def translate(self, texts, direction, beams):
        self.given += texts
        self.asked.set()
        self.gate.wait(30)
        return [Translation("" if "silent" in text else f"{text} {direction}", 0.0) for text in texts]


@pytest.fixture
def engine():
    yield (engine := Gated())
    engine.gate.set()


@pytest.fixture
def translator(engine):
    directions = map(Direction.parse, ["en-zu", "en-xh", "zu-en", "xh-zu"])
    return Translator({direction: [Hop(engine, direction)] for direction in directions})


def stop(server, thread):
    """Close nothing until the loop has ended, or it could close the pipe that is about to wake it."""
    sockets = {}

    def end_loop():
        sockets.update(server._map)
        server._map.clear()

    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(end_loop)
    thread.join(5)
    wasyncore.close_all(sockets)


@pytest.fixture
def serve(translator, engine):
    """Start a server on the loopback, and give its address."""

    def start(translator=translator, **access):
        server = listen(translator, "127.0.0.1", 0, Access(**access))
        (thread := Thread(target=server.run, daemon=True)).start()
        stack.callback(stop, server, thread)
        return f"http://127.0.0.1:{server.effective_port}/"

    with ExitStack() as stack:
        yield start
        engine.gate.set()


@pytest.fixture
def url(serve):
    return serve()
