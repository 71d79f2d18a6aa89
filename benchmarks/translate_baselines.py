"""Plain scripts to compare with: `generate MODEL zu` or `ctranslate2 EXPORT zu`, stdin to stdout."""

import sys

BEAMS, BATCH, MAX_TOKENS = 4, 32, 256


def generate(folder: str, texts: list[str]) -> None:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    for start in range(0, len(texts), BATCH):
        batch = tokenizer(
            texts[start : start + BATCH],
            return_tensors="pt",
            padding=True,
            truncation=True,
            max_length=model.config.max_position_embeddings,
        )
        output = model.generate(**batch, num_beams=BEAMS, max_length=MAX_TOKENS)
        show(tokenizer.batch_decode(output, skip_special_tokens=True))


def bare_ctranslate2(folder: str, texts: list[str]) -> None:
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    sources = [encoding.tokens for encoding in tokenizer.encode_batch(texts)]
    results = ctranslate2.Translator(folder).translate_batch(
        sources, beam_size=BEAMS, max_batch_size=BATCH, max_decoding_length=MAX_TOKENS
    )
    show([tokenizer.decode(list(map(tokenizer.token_to_id, result.hypotheses[0]))) for result in results])


def show(translations: list[str]) -> None:
    print(*(" ".join(translation.split()) for translation in translations), sep="\n", flush=True)


if __name__ == "__main__":
    engine, model_folder, target = sys.argv[1:]
    tagged = [f"<2{target}> {line.strip()}" for line in sys.stdin]
    {"generate": generate, "ctranslate2": bare_ctranslate2}[engine](model_folder, tagged)
