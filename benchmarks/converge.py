"""The long runs of docs/findings.md, as one queue. The same command goes on where it stopped.

Each finished job's results are copied into `reports/`, and its card into `model_cards/`.
Options that are not listed here go to every job, such as `--set threads=1`.
To try it quickly, give `--size tiny --steps 20 --output runs/trial --repository runs/trial`, and leave out
`sepedi`, which has its own budget.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
HF_BANTU = [sys.executable, "-m", "hf_bantu"]
LAUNCH = [sys.executable, "-m", "accelerate.commands.launch"]
REPORT_FILES = ("report.md", "results.json")

# By name: the command, the corpus, and further options.
RUNS = {
    "thesis-multilingual_a": ([*LAUNCH, REPOSITORY / "recipes" / "multilingual_a.py"], "study", ""),
    "thesis-baseline": ([*HF_BANTU, "train", "baseline"], "study", ""),
    "sepedi": ([*HF_BANTU, "train", "recommended"], "sepedi", "--pair en-nso --minutes 60"),
}
STUDIES = {
    "data-size": "--recipes multilingual_a transfer_related --limit en-zu=1000 --train-sizes 200",
    "recurrent": "--recipes rnn_encdec rnn_search rnn_luong --pair en-xh",
    "monolingual": "--recipes baseline back_translation transfer_back_translation self_training "
    "statistical_teacher cross_lingual_embeddings",
}
ORDER = ["thesis-multilingual_a", "thesis-baseline", *STUDIES, "sepedi"]


def keep(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def run(name: str, options: argparse.Namespace, others: list[str]) -> None:
    command, corpus, own = RUNS[name]
    folder = options.output / name
    given = ["--data", options.corpora / corpus, "--output", folder, *own.split(), *others]
    given += ["--size", options.size] if options.size else []
    subprocess.run([*command, *given], check=True)
    keep(folder / "results.json", options.repository / "reports" / "converged" / f"{name}.json")
    keep(folder / "README.md", options.repository / "model_cards" / f"{name}.md")


def study(name: str, options: argparse.Namespace, others: list[str]) -> None:
    folder = options.output / name
    given = ["--data", options.corpora / "study", "--output", folder, "--size", options.size or "small"]
    given += ["--seeds", str(options.seeds), *STUDIES[name].split()]
    given += ["--mono", options.corpora / "mono"] if name == "monolingual" else []
    subprocess.run([*HF_BANTU, "study", *given, *others], check=True)
    subprocess.run([*HF_BANTU, "report", folder, "--no-sentences"], check=True)
    for file in [*(folder / file for file in REPORT_FILES), *folder.glob("plots/*")]:
        keep(file, options.repository / "reports" / "study" / name / file.relative_to(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpora", type=Path, help="the folder that holds study, mono and sepedi")
    parser.add_argument("--only", nargs="+", choices=ORDER, default=ORDER)
    parser.add_argument("--size", help="default: small in a study, and otherwise the recipe's own")
    parser.add_argument("--seeds", type=int, default=1, help="of each row of a study")
    parser.add_argument("--output", type=Path, default=Path("runs/converged"))
    parser.add_argument("--repository", type=Path, default=REPOSITORY, help="where results are copied")
    options, others = parser.parse_known_args()
    for name in options.only:
        print(f"== {name}", flush=True)
        (run if name in RUNS else study)(name, options, others)


if __name__ == "__main__":
    main()
