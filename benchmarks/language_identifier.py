"""How well the off-target rate and the wrong-language filter know their languages.

python benchmarks/language_identifier.py FLORES_FOLDER [--split dev|devtest] [--isizulu FILE...]
"""

import argparse
import random
from pathlib import Path
from statistics import mean

from hf_bantu.corpus import read_lines
from hf_bantu.corpus.cleaning.wrong_language import wrong_lines
from hf_bantu.languages import Direction, in_wrong_language, off_target

FILES = {"en": "eng_Latn", "zu": "zul_Latn", "xh": "xho_Latn", "sn": "sna_Latn", "ss": "ssw_Latn"}


def rate(lines: list[str], target: str) -> str:
    result = off_target(lines, Direction("en", target))
    return "null" if result.rate is None else f"{result.rate:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flores", type=Path)
    parser.add_argument("--split", choices=("dev", "devtest"), default="devtest")
    parser.add_argument("--isizulu", type=Path, nargs="*", default=[], help="more files to judge as isiZulu")
    arguments = parser.parse_args()
    folder = arguments.flores / arguments.split
    text = {code: read_lines(folder / f"{name}.{arguments.split}") for code, name in FILES.items()}

    print("Off-target rate of each language's text")
    for target in ("zu", "xh", "sn", "ss"):
        print(f"  as {target}:", *(f"{code} {rate(lines, target)}" for code, lines in text.items()), sep="  ")
    for path in arguments.isizulu:
        print(f"  as zu: {path.name} {rate(read_lines(path), 'zu')}")

    print("Off-target rate of isiZulu with a share of isiXhosa")
    order = random.Random(0).sample(range(len(text["zu"])), len(text["zu"]))
    for share in (0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9):
        mixed = [text["xh" if place < share * len(order) else "zu"][i] for place, i in enumerate(order)]
        print(f"  {share:.0%}: {rate(mixed, 'zu')}")

    print("Lines that are doubted for their language, each by itself")
    for target in ("zu", "xh", "sn", "ss"):
        doubted = {code: in_wrong_language(lines, Direction("en", target)) for code, lines in text.items()}
        print(
            f"  as {target}:",
            *(f"{code} {mean(verdicts):.1%}" for code, verdicts in doubted.items()),
            sep="  ",
        )

    print("Removed by the wrong-language filter")
    for label in (*text, "ve"):
        other_side = "zu" if label == "en" else "en"
        shares = {
            code: len(wrong_lines(lines, label, other_side, ["language"])) / len(set(lines))
            for code, lines in text.items()
        }
        print(f"  as {label}:", *(f"{code} {share:.1%}" for code, share in shares.items()), sep="  ")


if __name__ == "__main__":
    main()
