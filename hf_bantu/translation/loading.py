"""Open a run, from a folder or the Hub, as a translator."""

from pathlib import Path

from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.manifest import Json, read_manifest, read_results
from hf_bantu.translation.translator import Leg, Translator


def load(model: str | Path) -> Translator:
    """Open a finished run."""
    folder = find_model(model)
    manifest = read_manifest(folder)
    read_results(folder)
    return open_translator(folder, manifest)


def find_model(model: str | Path) -> Path:
    if not Path(model).is_dir():
        raise RunError(f"There is no folder {model}. Give the output folder of `hf-bantu train`.")
    return Path(model)


def open_translator(folder: Path, manifest: Json) -> Translator:
    from hf_bantu.translation.transformers_engine import TransformersEngine

    engines = {part: TransformersEngine.open(folder / part) for part in manifest["parts"]}
    return Translator(
        {
            Direction.parse(direction): [
                Leg(engines[leg["part"]], Direction.parse(leg["direction"])) for leg in legs
            ]
            for direction, legs in manifest["routes"].items()
        }
    )
