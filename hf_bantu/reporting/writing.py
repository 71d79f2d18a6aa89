"""Write a report's files into its folder."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from hf_bantu.evaluation.comparison.records import ComparisonResults
from hf_bantu.records import RESULTS, Json
from hf_bantu.reporting.pages.document import Block, Bullets, Gallery, as_html, as_markdown
from hf_bantu.reporting.pages.latex import as_latex
from hf_bantu.reporting.plots import drawing
from hf_bantu.reporting.tables import as_csv
from hf_bantu.system.files import remove, replacing, write_json, write_text

_OUR_PLOT = re.compile(r"(scores|size|length)-(bleu|chrf)\.png|(curves|alignment)-\d+\.png")


def write_report(folder: Path, title: str, results: ComparisonResults, sections: Iterable[Block]) -> Json:
    """Returns the content of results.json. `sections` is a generator, so that it draws in our style."""
    with drawing():
        blocks = [Bullets(results.summary, "summary"), *sections]
    galleries = [block for block in blocks if isinstance(block, Gallery)]
    pictures = {folder / picture.path: picture.png for gallery in galleries for picture in gallery.pictures}
    for path, png in pictures.items():
        with replacing(path) as unfinished:
            unfinished.write_bytes(png)
    for old in folder.glob("plots/*.png"):
        if old not in pictures and _OUR_PLOT.fullmatch(old.name):
            remove(old)  # it may show a sentence that this report must not
    write_text(folder / "report.md", as_markdown(title, blocks))
    write_text(folder / "report.html", as_html(title, blocks))
    write_text(folder / "table.csv", as_csv(results.table))
    write_text(folder / "table.tex", as_latex(results.table))
    # JSON has no infinite perplexity. Adding zero turns the -0.0 of a reversed tie into 0.0.
    content = json.loads(
        results.model_dump_json(by_alias=True),
        parse_constant=lambda _: None,
        parse_float=lambda number: float(number) + 0.0,
    )
    write_json(folder / RESULTS, content)
    return content
