"""Text to ids and back.

The ids run `</s>`, `<unk>`, the 256 bytes, the merges, the tags, `<pad>`. CTranslate2 needs an `<unk>`,
which byte-level BPE never produces, and `<pad>` last.
"""

import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from hf_bantu.errors import LanguageError, RunError
from hf_bantu.languages import tag
from hf_bantu.system.files import write_json, write_text

EOS, UNK, PAD = "</s>", "<unk>", "<pad>"
TOKENIZER_FILE = "tokenizer.json"
SENTENCES_PER_LANGUAGE = 20_000


class Vocabulary:
    """A tokenizer for which a tag or `</s>` inside a sentence is only text."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer
        self._added = {token.content: id_ for id_, token in tokenizer.get_added_tokens_decoder().items()}
        self.eos_id, self.pad_id = self._added[EOS], self._added[PAD]

    @classmethod
    def train(cls, texts: Mapping[str, Sequence[str]], *, targets: Iterable[str], size: int) -> "Vocabulary":
        """Learn from `texts`, by language. `size` does not count the tags and `<pad>`."""
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            special_tokens=[EOS, UNK],
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        tokenizer.train_from_iterator(_equal_shares(texts), trainer)
        tokenizer.add_special_tokens([*map(tag, sorted(set(targets))), PAD])
        tokenizer.post_processor = processors.TemplateProcessing(
            single=f"$A {EOS}", special_tokens=[(EOS, tokenizer.token_to_id(EOS))]
        )
        return cls(tokenizer)

    @classmethod
    def open(cls, folder: Path) -> "Vocabulary":
        try:
            return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))
        except Exception as error:  # tokenizers raises nothing narrower
            raise RunError(
                f"Cannot read {folder / TOKENIZER_FILE}: {error}. Restore it from a copy."
            ) from error

    def with_tags(self, languages: Iterable[str]) -> "Vocabulary":
        """A copy with tags for these languages too. They go before `<pad>`, whose id therefore moves."""
        whole = json.loads(self.tokenizer.to_str())
        whole["added_tokens"] = [token for token in whole["added_tokens"] if token["content"] != PAD]
        tokenizer = Tokenizer.from_str(json.dumps(whole))
        tokenizer.add_special_tokens([*map(tag, languages), PAD])
        return Vocabulary(tokenizer)

    @property
    def languages(self) -> list[str]:
        """Those that have a tag."""
        return [token[2:-1] for token in sorted(self._added) if token.startswith("<2")]

    def save(self, folder: Path) -> None:
        # Written here because what transformers 5 saves cannot be loaded by transformers 4.
        configuration = {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "attention_mask"],
            "clean_up_tokenization_spaces": False,
            "eos_token": EOS,
            "unk_token": UNK,
            "pad_token": PAD,
        }
        write_json(folder / "tokenizer_config.json", configuration)
        write_text(folder / TOKENIZER_FILE, self.tokenizer.to_str())

    def __len__(self) -> int:
        return self.tokenizer.get_vocab_size()

    @property
    def control_ids(self) -> list[int]:
        """The ids that no translation holds: `<unk>`, the tags and `<pad>`."""
        return sorted(set(self._added.values()) - {self.eos_id})

    @property
    def special_ids(self) -> dict[str, Any]:
        """As a model's configuration names them."""
        return {
            "pad_token_id": self.pad_id,
            "decoder_start_token_id": self.pad_id,
            "eos_token_id": self.eos_id,
            "forced_eos_token_id": self.eos_id,
        }

    def tag_id(self, language: str) -> int:
        if tag(language) not in self._added:
            tags = ", ".join(sorted(self._added.keys() - {EOS, UNK, PAD}))
            raise LanguageError(f"The model has no tag {tag(language)}. Its tags are {tags}.")
        return self._added[tag(language)]

    def encode_sources(self, texts: Sequence[str], target: str) -> list[list[int]]:
        """The ids of `<2target> text`."""
        tag_id = self.tag_id(target)
        return [[tag_id, *ids] for ids in self.encode([f" {text}" for text in texts])]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))]

    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        return self.tokenizer.decode_batch(sequences, skip_special_tokens=True)


def _equal_shares(texts: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """As many sentences of each language, so that a large parent cannot crowd out a scarce child."""
    share = min(SENTENCES_PER_LANGUAGE, max(map(len, texts.values())))
    for language in sorted(texts):
        sentences = texts[language]
        yield from islice(cycle(random.Random(0).sample(sentences, min(share, len(sentences)))), share)
