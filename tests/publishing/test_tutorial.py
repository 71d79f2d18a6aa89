import re
import shlex
from pathlib import Path

import docx
import openpyxl

from hf_bantu.cli import main
from tests import made_up
from tests.publishing.stand_in import OWNER

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
QUICK = {
    "train": "--steps 4 --size tiny --no-filter language --set threads=1",
    "extend": "--steps 2 --set threads=1",
    "correct": "--steps 2 --set threads=1",
}


def write_inputs(corpus):
    book = openpyxl.Workbook()
    sides = (made_up.lines(corpus, "train", "en-zu", language) for language in ("en", "zu"))
    for row in [("English", "isiZulu"), *zip(*sides, strict=True)]:
        book.active.append(row)
    book.save("pairs.xlsx")
    Path("public.tsv").write_text("en\tzu\nthe king spoke\tinkosi yakhuluma\n")
    leaflet = docx.Document()
    leaflet.add_paragraph("big red dog runs 25")
    leaflet.save("leaflet.docx")


def correct_the_sheet():
    book = openpyxl.load_workbook("review.xlsx")
    [header] = [cell for row in book.active.iter_rows() for cell in row if cell.value == "Correction (zu)"]
    header.offset(row=1).value = "zu zi za zwe 25"
    book.save("review.xlsx")


def test_the_tutorial_s_commands_run(made_up_corpus, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs(made_up_corpus)
    for command in re.findall("^hf-bantu (.*)", PAGE.read_text(encoding="utf-8"), re.MULTILINE):
        command = re.sub(r"--minutes \d+", "", command).replace("open:en-zu", "public.tsv")
        words = shlex.split(command.replace("OWNER", OWNER))
        assert main([*words, *QUICK.get(words[0], "").split()]) == 0, command
        if "--review" in words:
            correct_the_sheet()
    assert docx.Document("draft.docx").paragraphs[0].text == "zwe za zi zu 25"
    assert docx.Document("corrected.docx").paragraphs[0].text == "zu zi za zwe 25"
    pushed = hub.repositories[f"{OWNER}/en-zu"]
    assert pushed.private and "model.safetensors" in pushed.files
    assert not any(name.startswith(("kept", "test")) for name in pushed.files)
