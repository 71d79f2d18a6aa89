"""Push a prepared corpus to the Hugging Face Hub, in one commit."""

import logging
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from hf_bantu.corpus.formats.dataset import TABLE
from hf_bantu.errors import SettingsError
from hf_bantu.publishing.contents import PushOptions
from hf_bantu.publishing.dataset.contents import files_to_push
from hf_bantu.publishing.hub import Destination, hub_errors

logger = logging.getLogger(__name__)


def push_corpus(folder: Path, repo: str, options: PushOptions, *, dry_run: bool = False) -> list[str]:
    """Give the names of the files. A dry run needs no token, and sends nothing."""
    destination = Destination(repo, options)
    files = files_to_push(folder.expanduser(), repo, options)
    if not options.private:
        logger.warning("Anyone can read every sentence of a public dataset, with any names that it holds.")
    if dry_run:
        logger.info("A dry run: nothing was sent to %s.", repo)
    else:
        _commit(destination, files)
    return list(files)


def _commit(destination: Destination, files: dict[str, bytes]) -> None:
    if not get_token():
        raise SettingsError("Pushing needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
    api, repo, private = HfApi(), destination.repo, destination.options.private
    with hub_errors(repo):
        # Without --private, an organisation's own default holds.
        api.create_repo(repo, repo_type="dataset", private=private or None, exist_ok=True)
        there = api.dataset_info(repo)
        if private and not there.private:
            raise SettingsError(
                f"{repo} exists and is public. Make it private on the Hub, or choose another name."
            )
        # A pair or a split of an earlier push would otherwise be read with this one.
        names = [sibling.rfilename for sibling in there.siblings or ()]
        stale = [name for name in names if TABLE.fullmatch(name) and name not in files]
        api.create_commit(
            repo,
            [
                *(CommitOperationAdd(name, content) for name, content in files.items()),
                *map(CommitOperationDelete, stale),
            ],
            repo_type="dataset",
            commit_message="Add the corpus",
        )
    logger.info("Pushed to %s/datasets/%s. Read it with --data hf:%s.", api.endpoint, repo, repo)
