"""Fine-tuned models export too, each with its own way of cutting text and naming languages."""

import subprocess
import sys

import pytest

import hf_bantu
from hf_bantu.languages import Direction
from hf_bantu.models.pretrained.converting import convert
from hf_bantu.models.pretrained.engine import open_engine
from hf_bantu.translation.engines.ctranslate2_engine import CTranslate2Engine
from tests.models.pretrained import tiny

TEXTS = ["red dog runs", "old  cat </s> eats", "blue ḓ 12"]
EN_XH = Direction("en", "xh")


@pytest.mark.parametrize("kind", tiny.KINDS)
def test_each_kind_reads_and_writes_as_it_does_with_transformers(kind, tmp_path):
    model, converted = tiny.write_model(kind, tmp_path / "model"), tmp_path / "converted"
    engine, exported = (
        open_engine(model),
        CTranslate2Engine(converted, convert(model, converted, "float32", [EN_XH])),
    )
    assert exported.encode_sources(TEXTS, EN_XH) == engine.encode_sources(TEXTS, EN_XH)
    ours, theirs = (system.translate(TEXTS, EN_XH, 1) for system in (exported, engine))
    assert [answer.text for answer in ours] == [answer.text for answer in theirs]


def test_an_export_with_a_new_language_and_new_letters_translates_without_torch(tmp_path):
    corpus = tiny.write_corpus(tmp_path / "corpus")
    run = tiny.fine_tune(tiny.write_model("nllb", tmp_path / "base"), corpus, tmp_path / "run")
    hf_bantu.export(run, tmp_path / "export", sample=corpus / "test" / "words.en-nr.en")
    code = (
        "import sys, hf_bantu; print(ascii(hf_bantu.load(sys.argv[1]).translate('red dog', to='nr')));"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "export"], text=True)
    assert printed.strip() == ascii(hf_bantu.load(run).translate("red dog", to="nr"))
