"""Find the models that `--init` and `--teacher` name."""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path

from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.loading import model_files, read_finished
from hf_bantu.models import find_family, foreign_family
from hf_bantu.models.defaults import Base
from hf_bantu.models.finding import find_model, hub_name
from hf_bantu.plan import TEACHER, Plan
from hf_bantu.publishing.licences import passed_on, stated_licence
from hf_bantu.records import MANIFEST, Json, Manifest
from hf_bantu.records.integrity import sha256_of
from hf_bantu.records.manifest import ROOT, BaseRecord
from hf_bantu.runner.spec.request import Request

logger = logging.getLogger(__name__)


def find_base(init: str | Path) -> Base:
    """A finished run keeps its own family. Any other model is of the foreign one."""
    folder, manifest = _find(init)
    if manifest and manifest.export:
        raise RunError(f"{init} is an export, which cannot be trained. Give --init the run it was made from.")
    if manifest and ROOT not in manifest.parts:
        raise RunError(f"{init} is a chain of models. Give --init a run of one model.")
    own = find_family(manifest.family).files(folder) if manifest else None
    base = _describe(init, folder, manifest, own)
    described = base.description
    logger.info("Starting from %s, whose licence is %s.", described.name, described.licence or "unknown")
    return base


def find_teacher(request: Request, plan: Plan) -> Base | None:
    taught = [stage.direction for stage in plan.generations if stage.using == TEACHER]
    if not request.teacher:
        if taught:
            raise SettingsError(f"{request.recipe.name} learns from another model. Name one with --teacher.")
        return None
    if not taught:
        raise SettingsError(f"{request.recipe.name} has no use for --teacher. Use the recipe `distil`.")
    folder, manifest = _find(request.teacher)
    teacher = _describe(
        request.teacher, folder, manifest, model_files(folder, manifest) if manifest else None
    )
    if manifest and (
        lacking := [str(direction) for direction in taught if direction not in teacher.directions]
    ):
        raise SettingsError(
            f"The teacher does not translate {', '.join(lacking)}, only {', '.join(manifest.directions)}."
        )
    described = teacher.description
    logger.info("Learning from %s, whose licence is %s.", described.name, described.licence or "unknown")
    return teacher


def _find(model: str | Path) -> tuple[Path, Manifest | None]:
    folder = find_model(model)
    return folder, read_finished(folder)[0] if (folder / MANIFEST).is_file() else None


def _describe(model: str | Path, folder: Path, manifest: Manifest | None, names: list[str] | None) -> Base:
    """`names` are the files of a run of ours that identify it."""
    described: Json
    if manifest:
        family, files = manifest.family, [folder / name for name in names or []]
        described = passed_on(manifest)
    else:
        family, foreign = foreign_family()
        described, files = {}, foreign.weight_files(folder)
    if not manifest or ROOT in manifest.parts:
        described |= find_family(family).describe(folder)
    if missing := [file.name for file in files if not file.is_file()]:
        raise RunError(f"{model} lacks {', '.join(missing)}. Restore it from a copy.")
    # Only a model of the Hub has a revision, which names its snapshot's folder.
    name = hub_name(model)
    described |= {"revision": folder.name} if name else {"sha256": _hash(files)}
    description = BaseRecord(name=name or folder.resolve().name, licence=stated_licence(folder), **described)
    if not manifest:
        return Base(folder, family, description)
    return Base(
        folder, family, description, list(map(Direction.parse, manifest.directions)), manifest.settings
    )


def _hash(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(bytes.fromhex(sha256_of(file)) for file in files)).hexdigest()
