"""What is `only_into`'s bias worth? Score a `zero_shot` run with it, and the same weights without.

python benchmarks/language_bias.py RUN corpora/study/dev/bible.en-zu.{en,zu}
"""

import sys
from pathlib import Path

import hf_bantu
from hf_bantu.languages import Direction, off_target
from hf_bantu.loading import translator_over
from hf_bantu.models.marian.engine import open_engine
from hf_bantu.records import read_manifest
from hf_bantu.records.manifest import ROOT


def main(run, *files):
    sources, references = (Path(file).read_text(encoding="utf-8").splitlines() for file in files)
    manifest, engine = read_manifest(Path(run)), open_engine(Path(run))
    pair, translator = Direction.parse(manifest.pair), translator_over({ROOT: engine}, manifest.routes)
    for name in ("with", "without"):
        output = translator.translate(sources, to=pair.target, source=pair.source)
        scores = hf_bantu.score(output, references)
        print(
            name,
            f"{scores['bleu']:.1f} / {scores['chrf']:.1f}, {off_target(output, pair).rate:.1%} off target",
        )
        engine.model.final_logits_bias.zero_()


if __name__ == "__main__":
    main(*sys.argv[1:])
