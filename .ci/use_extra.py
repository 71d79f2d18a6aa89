"""Use one extra as its users would. `.ci/extras` runs this where no other extra is installed."""

import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))  # for the tests' made-up data; last, so that the installed package is used


def train(folder, recipe="baseline", **settings):
    import hf_bantu
    from tests import made_up

    corpus = made_up.write_corpus(folder / "corpus")
    hf_bantu.train(recipe, **made_up.options(corpus, folder / recipe, num_beams=1, **settings))
    return folder / recipe


def none(folder):
    import hf_bantu

    assert not Path(hf_bantu.__file__).is_relative_to(ROOT / "hf_bantu")
    for recipe in ("recommended", "cross_lingual_embeddings"):
        run = train(folder, recipe)
        hf_bantu.load(run).translate("red dog", to="zu")
    assert "README.md" in hf_bantu.push(run, "owner/model", dry_run=True)


def ctranslate2(folder):
    import hf_bantu

    hf_bantu.export(train(folder), folder / "export")
    hf_bantu.load(folder / "export").translate("red dog", to="zu")


def docx(folder):
    from docx import Document

    from hf_bantu.cli import main

    document = Document()
    document.add_paragraph("red dog")
    document.save(folder / "in.docx")
    files = ["--input", str(folder / "in.docx"), "--output", str(folder / "out.docx")]
    assert main(["translate", str(train(folder)), "--to", "zu", *files]) == 0


def lora(folder):
    import hf_bantu
    from tests.made_up import options

    base = train(folder)
    hf_bantu.train("fine_tune", init=base, **options(folder / "corpus", folder / "tuned", lora_rank=2))


def pdf(folder):
    from hf_bantu.cli import main
    from tests.documents.pdfs import column, pdf

    (folder / "in.pdf").write_bytes(pdf(column("red dog")))
    files = ["--input", str(folder / "in.pdf"), "--output", str(folder / "out.docx")]
    assert main(["translate", str(train(folder)), "--to", "zu", *files]) == 0


def sentencepiece(folder):
    """Into a new language with new letters, which rewrites the SentencePiece models."""
    from tests.models.pretrained import tiny

    tiny.fine_tune(
        tiny.write_model("opus", folder / "base"), tiny.write_corpus(folder / "corpus"), folder / "run"
    )


def serve(folder):
    import subprocess

    command = [sys.executable, "-I", "-m", "hf_bantu", "serve", str(train(folder)), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        announced = server.stdout.readline()
        server.terminate()
    assert "http://" in announced


def tensorboard(folder):
    train(folder, report_to="tensorboard")
    assert list(folder.rglob("events.out.tfevents.*"))


if sys.argv[1] == "--list":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    print(*(name for name in project["optional-dependencies"] if name != "all"))
else:
    with TemporaryDirectory() as scratch:
        globals()[sys.argv[1]](Path(scratch))
