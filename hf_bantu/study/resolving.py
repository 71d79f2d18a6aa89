"""Fix the plan and the settings of each row once, so that all its seeds are trained alike."""

import logging
from dataclasses import replace

import torch

from hf_bantu.errors import HfBantuError, RunError
from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.evaluation.study.likeness import DEVICE_SETTINGS, settings_by_family, unlikeness
from hf_bantu.plan.recipes import find_recipe, stored_recipe
from hf_bantu.records import Manifest
from hf_bantu.records.study import Row
from hf_bantu.runner.spec.new import new_run
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.study.rows import PlannedRow

logger = logging.getLogger(__name__)


class RowResolver:
    def __init__(self, folder: StudyFolder, device: torch.device) -> None:
        self.folder, self.device = folder, device
        self.stored = {row.name: row for row in folder.read().rows if row.manifest} if folder.exists else {}

    def resolve(self, entries: list[PlannedRow]) -> list[PlannedRow]:
        """Each with its row's manifest. Rows with the same plan become one."""
        resolved: dict[str, PlannedRow] = {}
        for entry in entries:
            if isinstance(entry.system, RunSpec):
                rows = {**self.stored, **{name: planned.row for name, planned in resolved.items()}}
                entry = self._resolve(entry.row, entry.system, rows)
            resolved[entry.row.name] = entry
        return list(resolved.values())

    def _resolve(self, row: Row, spec: RunSpec, rows: dict[str, Row]) -> PlannedRow:
        here = spec.manifest(self.device)
        manifest = self._with_the_studys_defaults(here, spec)
        if row.name in self.stored:
            known = rows[row.name]
            assert known.manifest
            if changes := unlikeness(known.manifest, here):
                logger.warning(
                    "%s goes on as it began. In a new study it would differ: %s.", row.name, changes
                )
        elif twin := next(
            (x for x in rows.values() if x.manifest and not unlikeness(x.manifest, manifest)), None
        ):
            logger.info("With this data %s has the plan of %s, so they are one row.", row.name, twin.name)
            known = twin.model_copy(update={"also": sorted({*twin.also, row.name})})
        else:
            known = row.model_copy(update={"manifest": manifest})
        row = known.model_copy(update={"seeds": row.seeds})
        if all(self.folder.is_finished(row, seed) for seed in row.seeds):
            return PlannedRow(row, spec)
        return PlannedRow(row, self._repeating(row, spec, here))

    def _repeating(self, row: Row, spec: RunSpec, here: Manifest) -> RunSpec:
        """The run that the row's manifest describes, whatever its recipe and the defaults are today."""
        assert row.manifest
        of_device = {name: here.settings[name] for name in DEVICE_SETTINGS if name in here.settings}
        stored = row.manifest.model_copy(update={"settings": {**row.manifest.settings, **of_device}})
        request = replace(spec.request, recipe=stored_recipe(stored))
        try:
            again = new_run(request, spec.corpus, stored)
            cause = unlikeness(row.manifest, again.manifest(self.device))
        except HfBantuError as error:
            cause = str(error).rstrip(".")
        if cause:
            raise RunError(
                f"No seed can be added to {row.name}, since its training cannot be repeated: {cause}. Leave "
                f"it out of --recipes, or choose another --output. `hf-bantu report {self.folder.path}` "
                "still builds its report."
            )
        return again

    def _with_the_studys_defaults(self, manifest: Manifest, spec: RunSpec) -> Manifest:
        """A row that joins later takes a setting from a stored row, where the two would share it today.

        Otherwise a default that was retuned in between would pass for a difference between protocols.
        """
        for row in self.stored.values():
            stored = row.manifest
            assert stored
            is_plain = stored.recipe.bundled and not stored.request.init and not spec.base
            if (
                not is_plain
                or stored.family != manifest.family
                or row.train_size
                or row.pair != manifest.pair
            ):
                continue
            try:
                request = replace(spec.request, recipe=find_recipe(stored.recipe.name), teacher=None)
                today = new_run(request, spec.corpus).manifest(self.device)
            except HfBantuError:  # it needs data that this command lacks
                continue
            then = settings_by_family(stored)[stored.family]
            shared = (
                name
                for name in then.keys() & today.settings
                if today.settings[name] == manifest.settings[name]
            )
            kept = {name: then[name] for name in shared if name not in spec.plan.settings}
            return manifest.model_copy(update={"settings": {**manifest.settings, **kept}})
        return manifest
