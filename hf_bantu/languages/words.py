"""Whether a word in the name of a file or a column means a language."""

from hf_bantu.languages.codes import Direction, find_language

# Each is also the ISO code or name of some language, which then needs --pair or --columns.
NOT_LANGUAGES = {
    *("train", "training", "dev", "valid", "validation", "val", "eval", "test", "devtest"),
    *("id", "ids", "idx", "uid", "no", "num", "row", "key", "url", "doc", "tag", "pos", "len", "label"),
    *("sl", "tl", "src", "tgt", "trg", "ref", "hyp", "mt", "out", "raw", "all", "new", "old", "tok", "bpe"),
    *("txt", "xml", "log", "bak", "tmp", "pdf", "png", "sh", "bin", "yml"),
}


# In a file's name these are more often words than codes, as in english_to_zulu or run_en.
ALSO_WORDS = {"to", "run", "her", "kin", "dig", "fan", "lol"}


def language_named(name: str, hint: Direction | None, *, listed_only: bool = False) -> str | None:
    """The language that a word names, unless the word more likely means something else."""
    if hint and name.casefold() in hint:
        return name.casefold()
    return None if name.casefold() in NOT_LANGUAGES else find_language(name, listed_only=listed_only)
