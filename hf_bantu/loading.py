"""Open a run, an export or a pretrained model, from a folder or the Hub, as a translator."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_bantu.corpus.options import Given
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models import find_family, foreign_family
from hf_bantu.models.family import Family, NeuralFamily
from hf_bantu.models.finding import find_model
from hf_bantu.records import MANIFEST, Manifest, Results, read_manifest, read_results, write_record
from hf_bantu.records.corrections import CORRECTIONS, Corrections
from hf_bantu.records.integrity import check_files, digests
from hf_bantu.records.manifest import StoredHop
from hf_bantu.records.reading import read_corrections
from hf_bantu.system.devices import check_device_name
from hf_bantu.system.extras import require
from hf_bantu.translation.checks.evidence import EVIDENCE, Evidence, read_evidence
from hf_bantu.translation.engines.engine import ENGINES, Engine
from hf_bantu.translation.engines.guided import GuidableEngine, GuidedEngine
from hf_bantu.translation.engines.pretrained_tokens import CONVERTED_VOCABULARY, CUTTER_FILES, TOKENS
from hf_bantu.translation.translator import Hop, Translator

CONVERTED_FILES = ("config.json", CONVERTED_VOCABULARY, "model.bin")


def load(
    model: str | Path,
    *,
    engine: str | None = None,
    device: str = "auto",
    memory: "Given | Sequence[Given] | None" = None,
    glossary: "Given | Sequence[Given] | None" = None,
) -> Translator:
    """Open a finished run, an export or a pretrained model: a folder, or OWNER/NAME on the Hub.

    `engine` is "transformers", a run's default, or "ctranslate2", which converts a run as it opens it.
    `memory` and `glossary` are sources of approved sentences and terms, such as `data=` takes. A
    corrected run also has a memory of its own.
    """
    folder = _checked(model, engine, device)
    translator = open_model(folder, engine, device)
    if (folder / MANIFEST).is_file():
        translator = translator.remembering(read_corrections(folder, read_manifest(folder)).by_direction())
    return translator.using(memory=memory, glossary=glossary)


def open_model(model: str | Path, engine: str | None = None, device: str = "auto") -> Translator:
    """Without the run's memory of corrections, as scoring needs it."""
    folder = _checked(model, engine, device)
    if (folder / MANIFEST).is_file():
        return open_translator(folder, read_finished(folder)[0], engine, device)
    return _open_untouched(folder, engine, device)


def _checked(model: str | Path, engine: str | None, device: str) -> Path:
    if engine not in (None, *ENGINES):
        raise SettingsError(f"There is no engine {engine!r}. Choose {' or '.join(ENGINES)}.")
    check_device_name(device)
    return find_model(model)


def _open_untouched(folder: Path, engine: str | None, device: str) -> Translator:
    _, family = foreign_family()
    family.describe(folder)  # refuses what it cannot open, before torch is imported
    if engine == "ctranslate2":
        raise SettingsError("ctranslate2 cannot run a pretrained model. Leave out --engine.")
    _require_torch(folder)
    return family.open_untouched(folder, device)


def read_finished(folder: Path) -> tuple[Manifest, Results]:
    """The manifest and the results of a run or an export, whose files are checked."""
    manifest = read_manifest(folder)
    results = read_results(folder)
    check_files(folder, model_files(folder, manifest), manifest.files)
    if not manifest.files and not manifest.export:
        for part in manifest.parts:
            find_family(manifest.families[part]).check_saved(folder / part)
    return manifest, results


def model_files(folder: Path, manifest: Manifest) -> list[str]:
    """The files that make up the model, relative to its folder."""
    return [Path(part, name).as_posix() for part in manifest.parts for name in _files(folder, part, manifest)]


def _files(folder: Path, part: str, manifest: Manifest) -> list[str]:
    if not (decoding := manifest.converted(part)):
        return find_family(manifest.families[part]).files(folder / part)
    if cutter := decoding.get("cutter"):
        return [*CONVERTED_FILES, TOKENS, *CUTTER_FILES.get(cutter, [])]
    return [*CONVERTED_FILES, "tokenizer.json", "tokenizer_config.json"]


def open_translator(
    folder: Path, manifest: Manifest, engine: str | None = None, device: str = "auto"
) -> Translator:
    if manifest.export and engine == "transformers":
        raise SettingsError(f"{folder} is an export, which only ctranslate2 runs. Leave out --engine.")
    if engine == "ctranslate2" and not manifest.export and not find_family(manifest.family).exports:
        raise SettingsError(f"ctranslate2 cannot run a {manifest.family} model. Leave out --engine.")
    # ctranslate2's search cannot be guided, and unguided it would not be the system that was scored.
    guided = {hop.part for hops in manifest.routes.values() for hop in hops if hop.guide}
    engines = {
        part: open_part(folder, part, manifest, None if part in guided else engine, device)
        for part in manifest.routed_parts
    }
    return translator_over(engines, manifest.routes, stored_evidence(folder, manifest))


def stored_evidence(folder: Path, manifest: Manifest) -> Evidence | None:
    """Only the manifest's: a file that an earlier push left behind is another model's."""
    return read_evidence(folder) if EVIDENCE in manifest.files else None


def translator_over(
    engines: Mapping[str, Engine], routes: Mapping[str, list[StoredHop]], evidence: Evidence | None = None
) -> Translator:
    """`engines` are a run's open parts."""
    return Translator(
        {Direction.parse(name): [_hop(engines, hop) for hop in hops] for name, hops in routes.items()},
        evidence,
    )


def _hop(engines: Mapping[str, Engine], hop: StoredHop) -> Hop:
    engine = engines[hop.part]
    if hop.rescoring:
        from hf_bantu.models.rescoring import Rescorer  # and Numba with it

        engine = Rescorer.of(engine, engines[hop.rescoring.part], hop.rescoring.weights)
    elif hop.guide:
        if not isinstance(engine, GuidableEngine):
            raise RunError(f"{MANIFEST} gives {hop.direction} a guide, which its model cannot follow.")
        engine = GuidedEngine(engine, engines[hop.guide.part], hop.guide.strength)
    return Hop(engine, Direction.parse(hop.direction))


def open_engine(family: Family, folder: Path, engine: str | None, device: str) -> Engine:
    """One model. A family that ctranslate2 cannot run keeps its own engine."""
    if engine != "ctranslate2" or not family.exports:
        if isinstance(family, NeuralFamily):
            _require_torch(folder)
        return family.open(folder, device)
    _require_torch(folder)
    require("ctranslate2")
    from hf_bantu.translation.engines.ctranslate2_engine import CTranslate2Engine, convert

    with TemporaryDirectory() as scratch:
        converted = Path(scratch) / "model"
        return CTranslate2Engine(converted, convert(folder, converted), device)


def _require_torch(folder: Path) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SettingsError(
            f"The network in {folder} needs torch and transformers, and this installation only runs exports. "
            "Make one with `hf-bantu export` on a full installation, or install all of hf_bantu here."
        )


def open_part(folder: Path, part: str, manifest: Manifest, engine: str | None, device: str) -> Engine:
    if not (decoding := manifest.converted(part)):
        return open_engine(find_family(manifest.families[part]), folder / part, engine, device)
    require("ctranslate2")
    from hf_bantu.translation.engines.ctranslate2_engine import CTranslate2Engine, Decoding

    return CTranslate2Engine(folder / part, Decoding(**decoding), device)


def record_files(
    folder: Path, manifest: Manifest, corrections: Corrections, evidence: Evidence | None
) -> None:
    """Write the memory and the evidence beside a new model, and give the manifest all the hashes."""
    names = model_files(folder, manifest)
    if corrections.pairs:
        write_record(folder / CORRECTIONS, corrections)
        names.append(CORRECTIONS)
    if evidence:
        evidence.write(folder)
        names.append(EVIDENCE)
    manifest.files = digests(folder, names)
