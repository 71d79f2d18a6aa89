"""Libraries that only some commands need."""

from importlib.util import find_spec

from hf_bantu.errors import SettingsError

MODULES = {
    "ctranslate2": ["ctranslate2"],
    "docx": ["docx"],
    "lora": ["peft"],
    "pdf": ["pypdfium2"],
    "sentencepiece": ["sentencepiece", "google.protobuf"],
    "serve": ["flask", "waitress"],
}


def require(extra: str) -> None:
    if not all(map(_is_installed, MODULES[extra])):
        raise SettingsError(
            f"This needs hf_bantu's `{extra}` extra. Install hf_bantu again with it: "
            f"in a checkout, pip install '.[{extra}]'."
        )


def _is_installed(module: str) -> bool:
    package = module.partition(".")[0]  # find_spec imports it, and raises if it is missing
    return bool(find_spec(package) and find_spec(module))
