"""`hf:OWNER/NAME[:CONFIG][@REVISION]`: datasets on the Hugging Face Hub."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.remote import cached
from hf_bantu.errors import DataError

if TYPE_CHECKING:
    from huggingface_hub import DatasetInfo

_SPEC = re.compile(r"hf:(?P<repo>[\w.-]+/[\w.-]+)(?::(?P<config>[^@]+))?(?:@(?P<revision>.+))?")


def fetch(spec: str) -> tuple[Path, Source]:
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise DataError(f"{spec} is not a dataset's name. Write hf:OWNER/NAME[:CONFIG][@REVISION].")
    return cached(spec, lambda folder: _download(spec, *parts.groups(), folder=folder))


def _download(spec: str, repo: str, config: str | None, revision: str | None, *, folder: Path) -> Source:
    import datasets

    info = _look_up(spec, repo, revision)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            builder = datasets.load_dataset_builder(
                f"hf://datasets/{repo}", config, revision=info.sha, cache_dir=scratch
            )
        except Exception as error:  # a missing config, a loading script, a gate: datasets says which
            raise DataError(
                f"Cannot open {spec}: {error}\nName a config as hf:{repo}:CONFIG, or download the files "
                "and give those."
            ) from error
        if builder.name == "csv":
            builder.config.keep_default_na = False  # "NA" and "null" are text
        try:
            builder.download_and_prepare(download_mode="force_redownload")  # not what a broken try left
            for split, dataset in builder.as_dataset().items():
                dataset.to_parquet(folder / f"{split}.parquet")
        except Exception as error:  # datasets lets through the errors of every library under it
            cause = error.__cause__ or error
            raise DataError(f"The download of {spec} is broken ({cause}). Give the command again.") from error
    card = info.card_data.to_dict() if info.card_data else {}
    licence = card.get("license")
    return Source(
        name=repo.split("/")[1].replace(".", "-"),
        title=card.get("pretty_name") or repo,
        licence=", ".join(licence) if isinstance(licence, list) else licence,
        credit=repo.split("/")[0],
        url=f"https://huggingface.co/datasets/{repo}",
        pinned=f"hf:{repo}{f':{config}' if config else ''}@{info.sha}",
    )


def _look_up(spec: str, repo: str, revision: str | None) -> "DatasetInfo":
    from huggingface_hub import HfApi, errors

    try:
        return HfApi().dataset_info(repo, revision=revision, timeout=30)
    except errors.RevisionNotFoundError as error:
        raise DataError(
            f"{spec}: the dataset has no revision {revision}. Leave it out for the latest."
        ) from error
    except (errors.RepositoryNotFoundError, errors.DisabledRepoError, errors.HFValidationError) as error:
        raise DataError(
            f"{spec} is not on the Hub: it is misspelt, withdrawn, private or gated. Check its page, "
            "and run `hf auth login` if it needs access."
        ) from error
    except (errors.HTTPError, OSError) as error:
        raise DataError(
            f"Cannot reach the Hub for {spec}, and it is not cached ({error}). Check the network."
        ) from error
