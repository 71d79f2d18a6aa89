"""A run's size and settings: the defaults, under the recipe's, under the user's."""

import logging
from functools import cached_property
from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.models import find_family, setting_names
from hf_bantu.models.defaults import Base, Scale, choose_size
from hf_bantu.plan import Plan
from hf_bantu.records import Json, Manifest
from hf_bantu.runner.spec.request import AUTO, Request
from hf_bantu.settings import CommonSettings, make_settings, refuse_unknown
from hf_bantu.system.cores import usable_cores
from hf_bantu.system.devices import resolve_device

logger = logging.getLogger(__name__)


class RunSettings:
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
        self.given = self.by_family()[family]
        if base:
            find_family(family).check_base(self.given, base)

    def by_family(self, device: Any = None) -> dict[str, CommonSettings]:
        """As resolved for a torch device. Without one, those that follow from it keep their defaults."""
        names = dict.fromkeys([self.family, *self.plan.other_families])
        return {name: self._settings_of(name, device) for name in names}

    def typed(self) -> Json:
        """What `--set` gave that some family has, as values and no longer as text."""
        return {
            name: value
            for values in reversed(self.by_family().values())
            for name, value in values.model_dump(include=set(self.request.overrides)).items()
        }

    def _settings_of(self, name: str, device: Any) -> CommonSettings:
        family = find_family(name)
        if self.stored:
            of_machine = {"use_cpu", *family.settings.machine_names()}
            defaults = {
                key: value for key, value in self.stored.settings_of(name).items() if key not in of_machine
            }
        else:
            base, scale = self.base if name == self.family else None, self._scale(device) if device else None
            defaults = family.defaults(self.size, base, self._chosen.get("optim"), scale)
        on_device = {"use_cpu": device.type == "cpu"} if device else {}
        return make_settings(family.settings, {**defaults, **on_device, **self._chosen})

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
