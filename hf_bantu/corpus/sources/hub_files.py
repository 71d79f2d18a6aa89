"""Which files of a dataset on the Hub to fetch, by its layout."""

import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from hf_bantu.corpus.formats.dataset import LISTING, SUMMARY, TABLE
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import is_flores_plus, language_of_locale, pair_named
from hf_bantu.corpus.sources.remote import download
from hf_bantu.errors import DataError

if TYPE_CHECKING:
    from huggingface_hub import DatasetInfo


def download_into(folder: Path, repo: str, info: "DatasetInfo", config: str | None, hints: Hints) -> None:
    paths = list(map(PurePosixPath, names_in(info)))
    if SUMMARY in names_in(info):
        chosen = _of_prepared(paths, config, hints, repo)
    elif "flores" in repo.casefold() and (sides := list(filter(is_flores_plus, paths))):
        chosen = _of_languages(sides, config, hints, repo)
    elif is_parquet_copy(info):
        chosen = _of_config(paths, config, hints, repo)
    else:
        return _build(folder, repo, info, config, hints)
    for path in chosen:
        _fetch(repo, info, str(path), folder)
    return None


def names_in(info: "DatasetInfo") -> list[str]:
    return [sibling.rfilename for sibling in info.siblings or () if sibling.rfilename[0] != "."]


def is_parquet_copy(info: "DatasetInfo") -> bool:
    """The Hub's own conversion: a folder of Parquet files for each config, and nothing else."""
    names = names_in(info)
    return bool(names) and all(
        name.endswith(".parquet") and "/" in name and not name.startswith("data/") for name in names
    )


def _of_prepared(
    paths: list[PurePosixPath], config: str | None, hints: Hints, repo: str
) -> list[PurePosixPath]:
    """A corpus of `data push` is read with its sources' terms, and whole unless a config is named."""
    configs = {path: table["pair"] for path in paths if (table := TABLE.fullmatch(str(path)))}
    if config and config not in configs.values():
        raise _no_config(repo, config, dict.fromkeys(configs.values()), hints)
    tables = [path for path, name in configs.items() if config in (None, name)]
    return tables + [path for path in paths if str(path) in (SUMMARY, LISTING)]


def _of_languages(
    paths: list[PurePosixPath], config: str | None, hints: Hints, repo: str
) -> list[PurePosixPath]:
    """FLORES+ has one language a config, so a config is paired with the languages of --pair."""
    languages = {path: language_of_locale(path.stem) or path.stem for path in paths}
    named = [path for path in paths if path.stem == config]
    if config and config != "default" and not named:
        raise DataError(f"hf:{repo} has no config {config}. Leave it out, and --pair chooses the languages.")
    wanted = {*hints.languages, *(hints.pair or ("en", "zu"))} - {languages[path] for path in named}
    return named + [path for path in paths if languages[path] in wanted]


def _of_config(
    paths: list[PurePosixPath], config: str | None, hints: Hints, repo: str
) -> list[PurePosixPath]:
    configs = list(dict.fromkeys(path.parts[0] for path in paths))
    if config is None and len(configs) == 1:
        [config] = configs
    if config not in configs:
        raise _no_config(repo, config, configs, hints)
    chosen = [path for path in paths if path.parts[0] == config]
    if any(path.parent.name.startswith("partial") for path in chosen):
        raise DataError(f"The Hub's copy of hf:{repo}:{config} is only its start. Download its own files.")
    return chosen


def _no_config(repo: str, config: str | None, configs: Iterable[str], hints: Hints) -> DataError:
    wanted = set((config and pair_named(config, hints.pair)) or hints.pair or ("en", "zu"))
    likely = sorted(configs, key=lambda name: set(pair_named(name, hints.pair) or ()) != wanted)
    fault = f"has no config {config}" if config else "has several configs"
    return DataError(
        f"hf:{repo} {fault}. Name one, as hf:{repo}:{likely[0]}. It has {', '.join(likely[:30])}"
        + (" and more." if len(likely) > 30 else ".")
    )


def _build(folder: Path, repo: str, info: "DatasetInfo", config: str | None, hints: Hints) -> None:
    """`datasets` knows from the card which files make each split, and how to read them."""
    import datasets

    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        address = f"hf://datasets/{repo}"
        try:
            builder = datasets.load_dataset_builder(address, config, revision=info.sha, cache_dir=scratch)
        except ValueError as error:
            if "config" not in str(error).casefold():
                raise
            configs = datasets.get_dataset_config_names(address, revision=info.sha)
            raise _no_config(repo, config, configs, hints) from error
        except (datasets.exceptions.DataFilesNotFoundError, datasets.data_files.EmptyDatasetError) as error:
            raise DataError(
                f"hf:{repo} has no files that `datasets` reads. Download them, and give those."
            ) from error
        if builder.name == "csv":
            builder.config.keep_default_na = False  # "NA" and "null" are text
        # Its own downloads cannot go on where an earlier command broke off.
        root = f"{address}@{info.sha}/"
        for urls in builder.config.data_files.values():
            for i, url in enumerate(urls):
                if url.startswith(root):
                    urls[i] = str(_fetch(repo, info, url.removeprefix(root), Path(scratch) / "files"))
        builder.download_and_prepare()
        if pair := pair_named(builder.config.name, hints.pair):  # also where it is the only config
            (folder := folder / str(pair)).mkdir()
        for split, dataset in builder.as_dataset().items():
            dataset.to_parquet(folder / f"{split}.parquet")


def _fetch(repo: str, info: "DatasetInfo", name: str, folder: Path) -> Path:
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise DataError(f"hf:{repo} lists {name}, a path outside the dataset.")
    download(hf_hub_url(repo, name, repo_type="dataset", revision=info.sha), path, build_hf_headers())
    return path
