"""From what the user named to a folder on this disk."""

import logging
import re
from pathlib import Path

from hf_bantu.errors import RunError

logger = logging.getLogger(__name__)

_REPOSITORY = re.compile(r"(?P<marked>hf:)?(?P<name>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(?:@(?P<revision>.+))?")
_MODEL_FILES = ["README.md", "*.json", "*.safetensors", "model.bin", "*/model.bin", "*.spm", "*.model"]
_OLDER_WEIGHTS = "pytorch_model*.bin"
TIMEOUT_SECONDS = 5


def find_model(model: str | Path) -> Path:
    """A folder, or else `[hf:]OWNER/NAME[@REVISION]` on the Hub."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder
    named = _REPOSITORY.fullmatch(model) if isinstance(model, str) else None
    # With a folder called OWNER here, the name is a mistyped path, and is not sent anywhere.
    if named and (named["marked"] or not (named["owner"] == "runs" or Path(named["owner"]).is_dir())):
        return _download(named["name"], named["revision"])
    raise RunError(
        f"There is no folder {model}. Give the output folder of `hf-bantu train` or `hf-bantu export`, "
        "or hf:OWNER/NAME for a model on the Hub."
    )


def hub_name(model: str | Path) -> str | None:
    """OWNER/NAME, if that is where `find_model` found the model."""
    named = None if Path(model).expanduser().is_dir() else _REPOSITORY.fullmatch(str(model))
    return named["name"] if named else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, errors, snapshot_download

    def snapshot(files: list[str], *, cached: bool) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=cached))

    try:
        # The download has no time limit.
        listed = HfApi().model_info(name, revision=revision, timeout=TIMEOUT_SECONDS).siblings or []
        has_safetensors = any(re.fullmatch(r"[^/]*\.safetensors", file.rfilename) for file in listed)
        logger.info("Fetching %s from the Hub.", name)
        return snapshot(_MODEL_FILES if has_safetensors else [*_MODEL_FILES, _OLDER_WEIGHTS], cached=False)
    except errors.RevisionNotFoundError as error:
        raise RunError(f"{name} has no revision {revision}. Leave it out for the latest.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise RunError(
            f"There is no folder {name}, and no such model on the Hub. Check the spelling, and run "
            "`hf auth login` if it is private."
        ) from error
    except (errors.HTTPError, OSError) as error:
        try:
            folder = snapshot(_MODEL_FILES, cached=True)
        except OSError:
            raise RunError(
                f"There is no folder {name}, and it cannot be fetched from the Hub ({error}). "
                "Check the path, or the network."
            ) from error
        logger.warning("The Hub cannot be reached, so this is the copy of %s that was fetched before.", name)
        return folder
