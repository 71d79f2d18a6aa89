"""`hf-bantu evaluate`: a model's scores on the rows of a test set that it has not seen."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hf_bantu.corpus.options import Given
from hf_bantu.errors import RunError
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.given_tests import Files, held_out_part, no_test_pairs, read_test_sets
from hf_bantu.evaluation.measuring import score_direction
from hf_bantu.evaluation.testset import TEST, TRANSLATIONS, TestSet, translations_file, write_lines
from hf_bantu.languages import Direction
from hf_bantu.loading import open_model
from hf_bantu.records import Json
from hf_bantu.system.devices import check_device_name
from hf_bantu.system.files import is_temporary
from hf_bantu.translation.translator import Translator


def evaluate(
    model: str | Path,
    *,
    data: Given | Sequence[Given] = (),
    src: str | Path | None = None,
    ref: Files = (),
    pair: str | None = None,
    columns: str | None = None,
    beams: int | None = None,
    device: str = "auto",
    output: str | Path | None = None,
) -> dict[str, Json]:
    """The scores of `pair`, or of every direction that both the model and the test data have.

    `output` is a folder for the translations, with the sources and references beside them.
    """
    check_device_name(device)
    if output:
        _check_output(output := Path(output).expanduser())
    wanted = Direction.parse(pair) if pair else None
    translator, trained_on = open_with_fingerprints(model, device)
    languages = wanted or sorted({code for name in translator.directions for code in Direction.parse(name)})
    tests = read_test_sets(data=data, src=src, ref=ref, pair=wanted, columns=columns, languages=languages)
    offered = [wanted] if wanted else translator.to_score(tests)
    if not (directions := [direction for direction in offered if direction in tests]):
        raise no_test_pairs(offered, list(tests))

    results = {}
    for direction in directions:
        given = tests[direction]
        test = held_out_part(given, Path(model).expanduser(), trained_on) or given
        if trained_on.seen(test.sources, *test.references).all():
            figures, translations = _score_seen_set(translator, test, beams)
        else:
            scores, translations = score_direction(translator, test, trained_on, beams=beams)
            figures = scores.as_json()
        if test is not given:
            figures["seen_in_training"] = int(trained_on.seen(given.sources, *given.references).sum())
            figures["notes"]["seen_in_training"] = "This is the run's own data, so its test rows are scored."
        results[str(direction)] = figures
        if output:
            test.save(Path(output))
            write_lines(translations_file(Path(output), direction), translations)
    return results


def _check_output(folder: Path) -> None:
    """Only an earlier output of ours is written over, and never a run's own translations."""
    names = {path.name for path in folder.glob("*") if not is_temporary(path)}
    if folder.is_file() or names not in (set(), {TEST, TRANSLATIONS}):
        raise RunError(f"{folder} holds other files. Give --output a new or empty folder.")


def open_with_fingerprints(model: str | Path, device: str) -> tuple[Translator, Fingerprints]:
    return open_model(model, device=device), Fingerprints.read(Path(model).expanduser())


def _score_seen_set(translator: Translator, test: TestSet, beams: int | None) -> tuple[Json, list[str]]:
    """A set that the model was trained on has figures for the whole set, and no others."""
    scores, translations = score_direction(translator, test, Fingerprints.of([]), beams=beams)
    whole = scores.as_json()
    return {
        **dict.fromkeys(whole),
        "sentences": 0,
        "seen_in_training": len(test),
        "whole_set": {name: whole[name] for name in ("bleu", "chrf", "chrf++", "length_ratio", "sentences")},
        "signatures": scores.signatures,
        "notes": {"seen_in_training": "It was trained on every one of these rows, so none can test it."},
    }, translations
