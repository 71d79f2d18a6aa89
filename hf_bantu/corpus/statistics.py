"""What a corpus holds, as it was read."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict
from statistics import median
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.options import SPLITS
from hf_bantu.corpus.text import normalise
from hf_bantu.errors import LanguageError

# Apostrophes, hyphens and tone marks are inside words: ng'ombe, i-orenji.
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’-][\w\u0300-\u036f]+)*")


def statistics(bitexts: list[Bitext], target: str | None = None) -> dict[str, Any]:
    """Counts by pair and split, the sources, and each language's vocabulary beside the target's."""
    languages = sorted({language for bitext in bitexts for language in bitext.languages})
    target = target or ("zu" if "zu" in languages else bitexts[0].languages.target)
    if target not in languages:
        raise LanguageError(f"The data has no {target} text to compare with. It has {', '.join(languages)}.")

    vocabulary: dict[str, Counter[str]] = defaultdict(Counter)
    pairs: dict[str, dict[str, Any]] = defaultdict(dict)
    for pair in sorted({bitext.languages for bitext in bitexts}):
        for split in (*SPLITS, None):
            if not (parts := [b for b in bitexts if (b.languages, b.split) == (pair, split)]):
                continue
            entry: dict[str, Any] = {"sentences": sum(len(part.pairs) for part in parts)}
            for language in pair:
                texts = [normalise(text) for part in parts for text in part.sides()[language]]
                words = Counter(word for text in texts for word in _WORD.findall(text.lower()))
                vocabulary[language].update(words)
                entry[language] = {
                    "words": words.total(),
                    "distinct_words": len(words),
                    "median_characters": median(map(len, texts)),
                    "max_characters": max(map(len, texts)),
                }
            pairs[str(pair)][split or "unsplit"] = entry
    return {
        "pairs": dict(pairs),
        "sources": [asdict(origin) for origin in dict.fromkeys(bitext.origin for bitext in bitexts)],
        "target": target,
        "shared_vocabulary": {
            language: _shared(vocabulary[language], vocabulary[target])
            for language in languages
            if language != target
        },
    }


def _shared(words: Counter[str], target: Counter[str]) -> dict[str, float]:
    common = words.keys() & target.keys()
    return {
        "words": len(common),
        "share_of_distinct_words": round(len(common) / (len(target) or 1), 4),
        "share_of_running_words": round(sum(target[word] for word in common) / (target.total() or 1), 4),
    }
