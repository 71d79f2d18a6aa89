"""Phrase-based statistical translation, over subwords. See docs/statistical.md."""

from pathlib import Path

from hf_bantu.models.family import Family, Fitted, Job
from hf_bantu.models.statistical.settings import StatisticalSettings
from hf_bantu.translation.engines.engine import Engine


class Statistical(Family):
    settings = StatisticalSettings
    tag_convention = None
    library = "hf-bantu"
    builds_quickly = True
    can_be_extended = False
    seconds_a_pair = 0.001
    dev_pairs = 2000
    holds_text = True

    def generating_beams(self, typed: int | None) -> int:
        return typed or StatisticalSettings().num_beams  # fewer would save little time

    def check_saved(self, folder: Path) -> None:
        from hf_bantu.models.statistical.storage import check_files_agree

        check_files_agree(folder)

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.statistical.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.statistical.storage import open_engine

        return open_engine(folder)

    def files(self, folder: Path) -> list[str]:
        from hf_bantu.models.statistical.storage import FILES

        return list(FILES)


FAMILY = Statistical()
