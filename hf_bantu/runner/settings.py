"""A run's size and settings: the defaults, under the recipe's, under the user's."""

import logging
from functools import cached_property
from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.models import find_family, setting_names
from hf_bantu.models.defaults import Scale, choose_size, for_optimiser
from hf_bantu.models.family import Base
from hf_bantu.plan import Plan
from hf_bantu.records import Json, Manifest
from hf_bantu.runner.request import AUTO, Request
from hf_bantu.settings import CommonSettings, Mark, make_settings, refuse_unknown
from hf_bantu.system.cores import usable_cores
from hf_bantu.system.devices import resolve_device

logger = logging.getLogger(__name__)


class Resolver:
    """Settings are held by family, since a stage may name its own."""

    def __init__(
        self,
        request: Request,
        plan: Plan,
        corpus: Corpus,
        family: str,
        base: Base | None,
        stored: Manifest | None,
    ) -> None:
        self.request, self.plan, self.corpus = request, plan, corpus
        self.family, self.base, self.stored = family, base, stored
        refuse_unknown(plan.settings, setting_names())
        self._chosen = {**plan.settings, **request.overrides}
        self.size = self._size()
        self.given = self.settings()[family]
        if base:
            find_family(family).check_base(self.given, base)

    def settings(self, device: Any = None) -> dict[str, CommonSettings]:
        """As resolved for a torch device. Without one, those that follow from it keep their defaults."""
        names = dict.fromkeys([self.family, *self.plan.other_families])
        return {name: self._settings_of(name, device) for name in names}

    def typed(self) -> Json:
        """What `--set` gave that some family has, as values and no longer as text."""
        return {
            name: value
            for each in reversed(self.settings().values())
            for name, value in each.model_dump(include=set(self.request.overrides)).items()
        }

    def _settings_of(self, name: str, device: Any) -> CommonSettings:
        family = find_family(name)
        if self.stored:
            stored, of_machine = (
                self.stored.settings_of(name),
                {"use_cpu", *family.settings.marked(Mark.FREE)},
            )
            kept = {setting: value for setting, value in stored.items() if setting not in of_machine}
            on_device = {"use_cpu": device.type == "cpu"} if device else {}
            return make_settings(family.settings, {**kept, **on_device, **self._chosen})
        sized = family.sized(self.size, self.base if name == self.family else None)
        defaults = for_optimiser(sized, self._chosen.get("optim"))
        if device:
            defaults = {**family.defaults(defaults, self._scale(device)), "use_cpu": device.type == "cpu"}
        return make_settings(family.settings, {**defaults, **self._chosen})

    def _scale(self, device: Any) -> Scale:
        from hf_bantu.training.machine import gpu_gigabytes, precision

        return Scale(
            characters=self._characters,
            steps=self.request.steps,
            minutes=self.request.minutes,
            gpu_gb=gpu_gigabytes(device),
            precision=None if self.request.overrides.keys() & {"bf16", "fp16"} else precision(device),
        )

    def _size(self) -> str:
        request, common = self.request, self.request.common_settings()
        size = request.size or self.plan.size
        if self.stored and request.size in (None, AUTO):
            return self.stored.request.size
        if size != AUTO:
            return size
        size, reason = choose_size(
            device=resolve_device(common.wanted_device),
            cores=common.threads or usable_cores(),
            characters=self._characters,
            steps=request.steps,
            minutes=request.minutes,
        )
        if not self.base:
            logger.info("Size %s: %s. --size changes it.", size, reason)
        return size

    @cached_property
    def _characters(self) -> int:
        columns = [self.corpus.pairs("train", direction) for direction in self.plan.directions]
        return sum(len(text) for rows in columns for side in ("source", "target") for text in rows[side][:])
