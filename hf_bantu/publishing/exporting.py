"""Write the system that a run translates with, to run without torch, and prove that it translates alike."""

import csv
import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_bantu.corpus import read_lines
from hf_bantu.corpus.sources.reading import PHRASEBOOK
from hf_bantu.errors import DataError, RunError
from hf_bantu.languages import Direction
from hf_bantu.loading import open_translator, read_finished, record_files, stored_evidence
from hf_bantu.models import find_family
from hf_bantu.models.family import ForeignFamily, NeuralFamily
from hf_bantu.models.finding import find_model, hub_name
from hf_bantu.publishing.card import CARD, LICENCE_FILE, THIS_FOLDER, derived_card, read_card
from hf_bantu.publishing.parts import (
    check_has_own_network,
    describe_change,
    evidence_for,
    own_model_alone,
    winners_alone,
)
from hf_bantu.records import MANIFEST, RESULTS, Json, Manifest, Results, write_record
from hf_bantu.records.corrections import CORRECTIONS
from hf_bantu.records.manifest import EXPORT_VERSION, ExportRecord
from hf_bantu.records.reading import read_corrections
from hf_bantu.system.extras import require
from hf_bantu.system.files import is_empty, replacing, write_text
from hf_bantu.translation.checks.evidence import EVIDENCE, Evidence

logger = logging.getLogger(__name__)

SAMPLE_LINES = 50
# In float32 only rounding differs, which now and then tips a tie. A wrong conversion matches almost nothing.
LEAST_IDENTICAL = 0.9
# In int8 one changed word changes the rest of its sentence, so the test is chrF against the run's output.
# A small model on unfamiliar text has many near ties, hence so low a bar.
LEAST_INT8_CHRF = 30
HOLDS_TEXT = (
    "The export holds training text, in its statistical system, its corrections or its checks. Share it "
    "only where you could share that text."
)


def export(
    model: str | Path,
    output: str | Path,
    *,
    int8: bool = False,
    sample: str | Path | None = None,
    transformer_only: bool = False,
) -> Json:
    """Write a run to the new folder `output`, and return how closely each direction matches the run.

    The two are compared on the first lines of the file `sample`, or else on the bundled phrasebook.
    `transformer_only` leaves out the statistical system, even where the run translates with it.
    """
    folder, output = find_model(model), Path(output).expanduser().resolve()
    run = read_finished(folder)
    if run[0].export:
        raise RunError(f"{model} is an export already. Give the run that it was made from.")
    manifest, results = _what_to_export(*run, transformer_only)
    for part in _networks(manifest):
        family = find_family(manifest.families[part])
        if not (family.exports or isinstance(family, ForeignFamily)):
            raise RunError(
                f"{model} is a {manifest.family} model, which has no export. Use the run as it is."
            )
        require("ctranslate2")
    int8 = int8 and bool(_networks(manifest))
    if output.is_file() or (output.is_dir() and not is_empty(output)):
        raise RunError(f"{output} is not empty. Give a new or empty folder.")
    card = read_card(folder, *run)
    card.text = card.text.replace(f'name = "{hub_name(model)}"', THIS_FOLDER)
    samples = {name: _sample(sample, Direction.parse(name).source) for name in manifest.directions}
    expected = _greedy(folder, manifest, samples)
    with TemporaryDirectory() as scratch, replacing(output) as partial:
        # Checked in float32 first, where a fault cannot pass for the noise of quantization.
        exact = Path(scratch) / "float32" if int8 else partial
        exported = _convert(folder, exact, manifest, "float32")
        check = _compare(_greedy(exact, exported, samples), expected)
        if any(found["identical"] < LEAST_IDENTICAL * found["sentences"] for found in check.values()):
            raise _mismatch(check, "Use the run itself, with --engine transformers.")
        if int8:
            exported = _convert(folder, partial, manifest, "int8")
            check = _compare(_greedy(partial, exported, samples), expected)
            if any(found["chrf"] < LEAST_INT8_CHRF for found in check.values()):
                raise _mismatch(check, "Leave out --int8, or give a --sample like its training text.")
        assert exported.export
        exported.export.check = check
        evidence = evidence_for(stored_evidence(folder, run[0]), run[0], manifest)
        record_files(partial, exported, read_corrections(folder, manifest), evidence)
        write_text(partial / CARD, str(derived_card(card, run, (exported, results))))
        if (folder / LICENCE_FILE).is_file():
            shutil.copyfile(folder / LICENCE_FILE, partial / LICENCE_FILE)
        write_record(partial / MANIFEST, exported)
        write_record(partial / RESULTS, results)
    if len(_networks(manifest)) < len(manifest.parts) or exported.files.keys() & {CORRECTIONS, EVIDENCE}:
        logger.warning(HOLDS_TEXT)
    logger.info("The export is in %s.", output)
    return check


def describe(check: Json) -> list[str]:
    return [
        f"{name}: {found['identical']} of {found['sentences']} greedy translations are the same as the "
        f"run's (chrF {found['chrf']:.1f} against them)"
        for name, found in check.items()
    ]


def _what_to_export(manifest: Manifest, results: Results, transformer_only: bool) -> tuple[Manifest, Results]:
    if transformer_only:
        check_has_own_network(manifest)
    elif any(hop.guide for hops in manifest.routes.values() for hop in hops):
        logger.warning(
            "ctranslate2 cannot repeat the guided search of release 0.2. To export both systems together, "
            "first give `hf-bantu extend RUN --steps 1 --output NEW_RUN`, which combines them anew."
        )
    else:
        return winners_alone(manifest), results
    for line in describe_change(manifest, results):
        logger.warning("The export has no statistical part. %s", line)
    return own_model_alone(manifest, results)


def _networks(manifest: Manifest) -> list[str]:
    return [part for part in manifest.parts if isinstance(find_family(manifest.families[part]), NeuralFamily)]


def _convert(folder: Path, output: Path, manifest: Manifest, quantization: str) -> Manifest:
    """Convert the networks and copy the other parts, and give the export's manifest."""
    # The networks go first, since the converter empties its folder.
    decoding = {
        part: _convert_network(folder, output, part, manifest, quantization) for part in _networks(manifest)
    }
    for part in set(manifest.parts) - set(decoding):
        (output / part).mkdir(parents=True, exist_ok=True)
        for name in find_family(manifest.families[part]).files(folder / part):
            shutil.copyfile(folder / part / name, output / part / name)
    entry = ExportRecord(format_version=EXPORT_VERSION, quantization=quantization, decoding=decoding)
    return manifest.model_copy(update={"export": entry})


def _convert_network(folder: Path, output: Path, part: str, manifest: Manifest, quantization: str) -> Json:
    if isinstance(find_family(manifest.families[part]), ForeignFamily):
        from hf_bantu.models.pretrained import converting

        hops = (hop for hops in manifest.routes.values() for hop in hops if hop.part == part)
        directions = [Direction.parse(hop.direction) for hop in hops]
        return asdict(converting.convert(folder / part, output / part, quantization, directions))
    from hf_bantu.translation.engines.ctranslate2_engine import convert

    return asdict(convert(folder / part, output / part, quantization))


def _sample(file: str | Path | None, language: str) -> list[str]:
    if file:
        if not (lines := [line for line in read_lines(file) if line.strip()]):
            raise DataError(f"{file} is empty. Give --sample a file with one sentence a line.")
        return lines[:SAMPLE_LINES]
    rows = csv.DictReader(read_lines(PHRASEBOOK / "phrasebook.tsv"), delimiter="\t", quoting=csv.QUOTE_NONE)
    # Text in any language shows whether two models compute the same.
    lines = [row.get(language) or row["en"] for row in rows]
    return lines[:: len(lines) // SAMPLE_LINES][:SAMPLE_LINES]


def _greedy(folder: Path, manifest: Manifest, samples: dict[str, list[str]]) -> dict[str, list[str]]:
    translator = open_translator(folder, manifest).checking(Evidence())  # the export has none yet
    return {
        name: translator.translate(lines, source=source, to=target, beams=1)
        for name, lines in samples.items()
        for source, target in [Direction.parse(name)]
    }


def _compare(found: dict[str, list[str]], expected: dict[str, list[str]]) -> Json:
    from sacrebleu import CHRF

    return {
        name: {
            "sentences": len(lines),
            "identical": sum(ours == theirs for ours, theirs in zip(found[name], lines, strict=True)),
            "chrf": CHRF().corpus_score(found[name], [lines]).score,
        }
        for name, lines in expected.items()
    }


def _mismatch(check: Json, cure: str) -> RunError:
    found = "; ".join(describe(check))
    return RunError(f"The export does not translate as the run does, so it was not kept. {found}. {cure}")
