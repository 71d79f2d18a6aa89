"""`hf:OWNER/NAME[:CONFIG][@REVISION]`: datasets on the Hugging Face Hub."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.sources import hub_files
from hf_bantu.corpus.sources.remote import cached, status_of
from hf_bantu.errors import DataError

if TYPE_CHECKING:
    from huggingface_hub import DatasetInfo

_SPEC = re.compile(r"hf:(?P<repo>[\w.-]+/[\w.-]+)(?::(?P<config>[^@]+))?(?:@(?P<revision>.+))?")
_PARQUET_COPY = "refs/convert/parquet"


def fetch(spec: str, hints: Hints) -> tuple[Path, Source]:
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise DataError(f"{spec} is not a dataset's name. Write hf:OWNER/NAME[:CONFIG][@REVISION].")
    repo, config, revision = parts.groups()
    # Of FLORES+, only the languages wanted are fetched.
    wanted = sorted({*hints.languages, *(hints.pair or ())}) if "flores" in repo.casefold() else []
    return cached(
        " ".join([spec, *wanted]), lambda folder: _download(spec, repo, config, revision, hints, folder)
    )


def licence_of(info: "DatasetInfo") -> str | None:
    licence = info.card_data.get("license") if info.card_data else None
    return ", ".join(licence) if isinstance(licence, list) else licence


def _download(
    spec: str, repo: str, config: str | None, revision: str | None, hints: Hints, folder: Path
) -> Source:
    described = info = _look_up(spec, repo, revision)
    if f"{repo.split('/')[1]}.py" in hub_files.names_in(info):
        info = _parquet_copy(spec, repo)
    elif revision and hub_files.is_parquet_copy(info):  # which has no card
        described = _look_up(spec, repo, None)
    try:
        hub_files.download_into(folder, repo, info, config, hints)
    except DataError:
        raise
    except Exception as error:  # datasets lets through the errors of every library under it
        cause = error.__cause__ or error
        if described.gated and (status_of(cause) in (401, 403) or "gated" in str(error).casefold()):
            raise _gated(spec, repo) from error
        raise DataError(f"The download of {spec} is broken ({cause}). Give the command again.") from error
    return Source(
        name=repo.split("/")[1].replace(".", "-"),
        title=(described.card_data and described.card_data.get("pretty_name")) or repo,
        licence=licence_of(described),
        credit=None if described.private else repo.split("/")[0],
        url=f"https://huggingface.co/datasets/{repo}",
        pinned=f"hf:{repo}{f':{config}' if config else ''}@{info.sha}",
    )


def _parquet_copy(spec: str, repo: str) -> "DatasetInfo":
    """The Hub converted most datasets that need a script, while it still ran those."""
    from huggingface_hub.errors import RevisionNotFoundError

    try:
        if hub_files.is_parquet_copy(info := _look_up(spec, repo, _PARQUET_COPY)):
            return info
    except DataError as error:
        if not isinstance(error.__cause__, RevisionNotFoundError):
            raise
    raise DataError(
        f"{spec} is built by a loading script, which `datasets` no longer runs, and the Hub has no Parquet "
        f"copy of it. Download the files that https://huggingface.co/datasets/{repo} names, and give those."
    )


def _gated(spec: str, repo: str) -> DataError:
    return DataError(
        f"{spec} is gated. Accept its terms at https://huggingface.co/datasets/{repo}, "
        "and run `hf auth login`."
    )


def _look_up(spec: str, repo: str, revision: str | None) -> "DatasetInfo":
    from huggingface_hub import HfApi, errors

    try:
        return HfApi().dataset_info(repo, revision=revision, timeout=30)
    except errors.RevisionNotFoundError as error:
        raise DataError(
            f"{spec}: the dataset has no revision {revision}. Leave it out for the latest."
        ) from error
    except errors.GatedRepoError as error:
        raise _gated(spec, repo) from error
    except (errors.RepositoryNotFoundError, errors.DisabledRepoError, errors.HFValidationError) as error:
        raise DataError(
            f"{spec} is not on the Hub: it is misspelt, withdrawn, private or gated. Check its page, "
            "and run `hf auth login` if it needs access."
        ) from error
    except (errors.HTTPError, OSError) as error:
        raise DataError(
            f"Cannot reach the Hub for {spec}, and it is not cached ({error}). Check the network."
        ) from error
