"""What a finished run keeps so that it can be trained further. It holds text, and is never pushed."""

import gzip
import json
from dataclasses import asdict
from pathlib import Path

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext, Pair, Source, Text, stored
from hf_bantu.languages import Direction
from hf_bantu.records import Manifest
from hf_bantu.records.reading import KEPT_TEXT, read_kept_text
from hf_bantu.system.files import replacing

KEPT = "kept"


def kept_stage(folder: Path, number: int) -> Path:
    """A Train stage's optimiser state, or a Generate stage's pairs."""
    return folder / KEPT / f"stage-{number}"


def keep_corpus(folder: Path, corpus: Corpus, manifest: Manifest) -> None:
    used = {stored(Direction.parse(name)) for name in manifest.data.pairs}
    content = {
        "bitexts": [
            {
                "origin": asdict(bitext.origin),
                "split": bitext.split,
                "whole": bitext.whole,
                "background": bitext.background,
                "sides": bitext.sides(),
            }
            for bitext in corpus.bitexts
            if bitext.languages in used
        ],
        "texts": [
            {"origin": asdict(text.origin), "language": text.language, "lines": text.lines}
            for text in corpus.texts
            if text.language in manifest.data.monolingual
        ],
        "held_out_keys": sorted(corpus.held_out_keys),
    }
    with replacing(folder / KEPT_TEXT) as unfinished:
        text = json.dumps(content, ensure_ascii=False)
        unfinished.write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def kept_corpus(folder: Path) -> Corpus | None:
    if not (content := read_kept_text(folder)):
        return None
    return Corpus(
        [_bitext(**record) for record in content["bitexts"]],
        held_out_keys=set(content["held_out_keys"]),
        texts=[Text(Source(**text["origin"]), text["language"], text["lines"]) for text in content["texts"]],
    )


def _bitext(
    origin: dict[str, str], split: str, whole: bool, sides: dict[str, list[str]], background: bool = False
) -> Bitext:
    rows = zip(*sides.values(), strict=True)
    pairs = [Pair(source, target, line) for line, (source, target) in enumerate(rows, 1)]
    return Bitext(
        Source(**origin), origin["name"], Direction(*sides), split, pairs, whole=whole, background=background
    )
