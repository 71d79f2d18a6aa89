"""Push a run or an export to the Hugging Face Hub, in one commit."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, errors, get_token

from hf_bantu.errors import RunError, SettingsError
from hf_bantu.publishing.card import CARD
from hf_bantu.publishing.contents import PushOptions
from hf_bantu.records import Manifest, read_manifest

logger = logging.getLogger(__name__)

REPEATING = "A network can repeat what it was trained on, names included. Anyone can use a public model."


def push(
    folder: str | Path,
    repo: str,
    *,
    private: bool = False,
    licence: str | None = None,
    allow_phrasebook: bool = False,
    allow_training_text: bool = False,
    transformer_only: bool = False,
    text_licence: str | Sequence[str] = (),
    dry_run: bool = False,
) -> list[str]:
    """Push a finished run or an export to the repository OWNER/NAME, and return the names of its files.

    `text_licence` states the licence of training text that had none, as "SOURCE=LICENCE".
    The token is that of `hf auth login` or HF_TOKEN. A dry run needs none, and sends nothing.
    """
    stated = [text_licence] if isinstance(text_licence, str) else text_licence
    options = PushOptions(private, licence, allow_phrasebook, allow_training_text, transformer_only, stated)
    return Destination(repo, options).push(Path(folder).expanduser(), dry_run)


@dataclass(frozen=True)
class Destination:
    repo: str
    options: PushOptions

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.repo):
            raise SettingsError(f"{self.repo!r} is not a repository's name. Write it as OWNER/NAME.")

    def open(self) -> None:
        """Create the repository if it is new, and prove that the token may write to it."""
        if not get_token():
            raise SettingsError("Pushing needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
        api = HfApi()
        with hub_errors(self.repo):
            # Without --private, an organisation's own default holds.
            api.create_repo(self.repo, private=self.options.private or None, exist_ok=True)
            try:
                api.auth_check(self.repo, write=True)  # creating proves nothing if it was there already
            except errors.HfHubHTTPError as error:
                if error.response.status_code != 404:
                    raise
                # Another HF_ENDPOINT may lack that route. The first step of an upload stores nothing.
                api.preupload_lfs_files(self.repo, [CommitOperationAdd(CARD, b"\n")])
            if self.options.private and not api.model_info(self.repo).private:
                raise SettingsError(
                    f"{self.repo} exists and is public. Make it private on the Hub, or choose another name."
                )

    def push(self, folder: Path, dry_run: bool = False, *, with_notice: bool = True) -> list[str]:
        files = self.options.files(folder, self.repo)
        if not self.options.private and with_notice:
            logger.warning(REPEATING)
        if dry_run:
            logger.info("A dry run: nothing was sent to %s.", self.repo)
            return list(files)
        self.open()
        again = f"Nothing is lost: the model is in {folder}, and the same command pushes it again."
        with hub_errors(self.repo, again):
            api = HfApi()
            api.create_commit(
                self.repo,
                [CommitOperationAdd(name, content) for name, content in files.items()],
                commit_message=f"Add the {read_manifest(folder).pair} model",
            )
        logger.info("Pushed to %s/%s.", api.endpoint, self.repo)
        return list(files)


def open_destination(
    repo: str | None,
    private: bool,
    licence: str | None,
    allow_phrasebook: bool,
    manifest: Manifest,
    allow_training_text: bool = False,
) -> Destination | None:
    """Where a training will push, checked before it starts. Of several processes, only the first has one."""
    options = PushOptions(private, licence, allow_phrasebook, allow_training_text)
    if repo is None:
        if options != PushOptions():
            raise SettingsError(
                "--private, --license, --allow-phrasebook and --allow-training-text "
                "need --push-to-hub OWNER/NAME."
            )
        return None
    destination = Destination(repo, options)
    options.check(manifest)
    options.warn_before_training(manifest)
    if os.environ.get("RANK", "0") != "0":
        return None
    destination.open()
    return destination


@contextmanager
def hub_errors(name: str, cure: str = "Check the name and the network, then try again.") -> Iterator[None]:
    try:
        yield
    # The client raises ValueError for a card that the Hub rejects, and RuntimeError for a broken upload.
    except (errors.HTTPError, OSError, ValueError, RuntimeError) as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            cure = f"Log in with a token that may write there: `hf auth login`, or HF_TOKEN. {cure}"
        cause = " ".join(str(error).replace(get_token() or "\0", "***").split()).rstrip(".")
        raise RunError(f"Cannot push to {name}: {cause}. {cure}") from None
