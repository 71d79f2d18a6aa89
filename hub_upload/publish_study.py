"""Push every finished run under a folder, and gather them in a collection.

    python hub_upload/publish_study.py runs/study OWNER --title "English to isiZulu" --dry-run

The run in runs/study/runs/baseline/seed-1 becomes OWNER/study-baseline-seed-1. The same command again goes
on after a failure.
"""

import argparse
import re
import sys
from pathlib import Path

from huggingface_hub import HfApi

import hf_bantu
from hf_bantu.cli.publish import add_finished_run_options, add_push_options
from hf_bantu.evaluation.study.folder import STUDY
from hf_bantu.publishing.contents import PushOptions
from hf_bantu.publishing.hub import REPEATING, Destination, hub_errors
from hf_bantu.records import MANIFEST, is_finished


def find_runs(folder: Path, owner: str, prefix: str) -> dict[str, Path]:
    """The finished runs, by the repository that each goes to."""
    runs: dict[str, Path] = {}
    if (folder / STUDY).is_file():
        folder = folder / "runs"
    for run in sorted(manifest.parent for manifest in folder.rglob(MANIFEST)):
        if not is_finished(run):
            print(f"Skipping {run}: it is unfinished.", file=sys.stderr)
            continue
        words = re.findall(r"\w+", f"{prefix} {run.relative_to(folder)}", re.ASCII)
        if (repo := f"{owner}/{'-'.join(words)}") in runs:
            raise hf_bantu.HfBantuError(f"{runs[repo]} and {run} would both become {repo}. Rename one.")
        runs[repo] = run
    if not runs:
        raise hf_bantu.HfBantuError(f"There is no finished run under {folder}. Give the folder of a study.")
    return runs


def publish(arguments: argparse.Namespace) -> None:
    prefix = arguments.prefix or arguments.folder.resolve().name
    runs = find_runs(arguments.folder, arguments.owner, prefix)
    options = PushOptions(
        **{name: value for name, value in vars(arguments).items() if name in PushOptions.__annotations__}
    )
    for repo, run in runs.items():  # whatever is wrong with any of them is found before one is sent
        try:
            Destination(repo, options).push(run, dry_run=True, with_notice=False)
        except hf_bantu.HfBantuError as error:
            raise hf_bantu.HfBantuError(f"{run}: {error} Nothing was sent.") from error
        print(f"{run} -> {repo}")
    if not options.private:
        print(REPEATING, file=sys.stderr)
    if arguments.dry_run:
        return
    for repo, run in runs.items():
        Destination(repo, options).push(run, with_notice=False)
    api, title = HfApi(), arguments.title or prefix
    with hub_errors(f"the collection {title!r}"):
        collection = api.create_collection(
            title, namespace=arguments.owner, private=arguments.private, exists_ok=True
        )
        for repo in runs:
            api.add_collection_item(collection.slug, repo, "model", exists_ok=True)
    print(collection.url)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("owner", metavar="OWNER", help="a user or an organisation on the Hub")
    parser.add_argument("--prefix", help="the start of each repository's name (default: the folder's name)")
    parser.add_argument("--title", help="the collection's title (default: the prefix)")
    add_push_options(parser)
    add_finished_run_options(parser)
    parser.add_argument("--dry-run", action="store_true", help="list the repositories, and send nothing")
    try:
        publish(parser.parse_args())
    except hf_bantu.HfBantuError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
