"""Build and run a phrase-based system on one corpus: `python phrase_based.py ours|sil CORPUS`.

CORPUS has en-zu files in train/, dev/ and test/. `sil` needs sil-machine[thot] and sacrebleu installed.
It tunes on a part of its training pairs, so it is given dev as well.
"""

import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import sacrebleu

Translate = Callable[[list[str]], list[str]]


def lines(corpus: Path, language: str, *splits: str) -> list[str]:
    files = [file for split in splits for file in sorted((corpus / split).glob(f"*.en-zu.{language}"))]
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def ours(corpus: Path, folder: Path) -> Translate:
    import hf_bantu

    hf_bantu.train("statistical", data=corpus, output=folder)
    translator = hf_bantu.load(folder)
    return lambda texts: translator.translate(texts, to="zu")


def sil(corpus: Path, folder: Path) -> Translate:
    import machine
    from machine.corpora import DictionaryTextCorpus, MemoryText, TextRow
    from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
    from machine.translation import UnigramTruecaser
    from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

    def side(language: str) -> DictionaryTextCorpus:
        texts = lines(corpus, language, "train", "dev")
        return DictionaryTextCorpus(
            MemoryText("a", [TextRow("a", n, [text]) for n, text in enumerate(texts)])
        )

    shutil.copytree(Path(machine.__path__[0]) / "jobs/thot/thot-new-model", folder)
    config, tokenizer, truecaser = folder / "smt.cfg", LatinWordTokenizer(), UnigramTruecaser()
    options = {
        "source_tokenizer": tokenizer,
        "target_tokenizer": tokenizer,
        "lowercase_source": True,
        "lowercase_target": True,
    }
    with ThotSmtModelTrainer("hmm", side("en").align_rows(side("zu")), config, **options) as trainer:
        trainer.train()
        trainer.save()
    for text in lines(corpus, "zu", "train", "dev"):
        truecaser.train_segment(list(tokenizer.tokenize(text)))
    model = ThotSmtModel(
        "hmm", config, target_detokenizer=LatinWordDetokenizer(), truecaser=truecaser, **options
    )
    return lambda texts: [result.translation for result in model.translate_batch(texts)]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def main(system: str, corpus: Path) -> None:
    sources, references = lines(corpus, "en", "test"), lines(corpus, "zu", "test")
    with TemporaryDirectory() as scratch:
        translate = {"ours": ours, "sil": sil}[system](corpus, Path(scratch) / "model")
        built = time.process_time()
        translations = translate(sources)
        seconds = time.process_time() - built
    known = {word for text in lines(corpus, "zu", "train") for word in words(text)}
    unknown = [
        word not in known and word not in words(source)
        for source, translation in zip(sources, translations, strict=True)
        for word in words(translation)
    ]
    bleu = sacrebleu.corpus_bleu(translations, [references]).score
    chrf = sacrebleu.corpus_chrf(translations, [references], word_order=2).score
    print(f"Built in {built:.0f} CPU seconds. {len(sources) / seconds:.0f} sentences a CPU second.")
    print(f"BLEU {bleu:.1f}, chrF++ {chrf:.1f}, {sum(unknown) / len(unknown):.1%} unknown words.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
