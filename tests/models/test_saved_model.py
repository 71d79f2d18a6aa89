import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import AutoModelForSeq2SeqLM

from hf_bantu.models.marian.model import open_model
from hf_bantu.models.marian.settings import SIZES
from tests import made_up

TRANSFORMERS_4 = Path(sys.prefix) / "transformers-4"  # made by `.ci/run`
PLAIN = """
import json, sys
sys.modules["hf_bantu"] = None
import transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1])
output = model.generate(**tokenizer(sys.argv[2:], return_tensors="pt", padding=True))
print(json.dumps([transformers.__version__, tokenizer.batch_decode(output, skip_special_tokens=True)]))
"""


def test_an_opened_model_would_fetch_no_kernels_from_the_hub(learnt_run):
    assert not open_model(learnt_run).train().use_kernels


@pytest.mark.parametrize("major", ["4", "5"])
def test_plain_transformers_translates_without_this_package(learnt_run, major):
    if major == "4" and not TRANSFORMERS_4.is_dir():
        pytest.skip("transformers 4 is not installed beside this environment")
    environment = {**os.environ, "PYTHONPATH": str(TRANSFORMERS_4) if major == "4" else ""}
    command = [sys.executable, "-c", PLAIN, learnt_run, "<2zu> big red dog runs", "<2xh> old cat eats"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    version, translations = json.loads(done.stdout)
    assert version.startswith(major)
    assert translations == [made_up.sentence([6, 0, 2, 4], "zu"), made_up.sentence([7, 3, 5], "xh")]


def test_the_pad_row_is_last_starts_the_decoder_and_stays_zero(learnt_run):
    model = AutoModelForSeq2SeqLM.from_pretrained(learnt_run)
    config = model.config
    assert config.pad_token_id == config.decoder_start_token_id == config.vocab_size - 1
    assert not model.get_input_embeddings().weight[-1].any()
    assert model.generation_config.max_length == config.max_position_embeddings
    assert model.generation_config.forced_eos_token_id == config.eos_token_id


def test_a_reopened_model_keeps_its_positions_frozen(learnt_run):
    trainable = [name for name, weight in open_model(learnt_run).named_parameters() if weight.requires_grad]
    assert trainable and not any("positions" in name for name in trainable)


def test_the_thesis_size_is_the_architecture_of_the_thesis():
    names = ("encoder_layers", "decoder_layers", "encoder_attention_heads", "d_model", "encoder_ffn_dim")
    assert [SIZES["thesis"][name] for name in names] == [6, 6, 8, 256, 1024]
