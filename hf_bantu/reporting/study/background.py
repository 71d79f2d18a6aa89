"""The sections that say what the study ran on, how, and what it did not run."""

from collections import defaultdict
from collections.abc import Iterator

from hf_bantu.evaluation.study.runs import Study
from hf_bantu.languages import Direction, language_name
from hf_bantu.publishing.held_out import held_out_statement
from hf_bantu.records.manifest import SourceRecord
from hf_bantu.records.study import Skipped, StudyRecord
from hf_bantu.reporting.pages.document import Block, Bullets, Heading, Paragraph, Table
from hf_bantu.reporting.words import counted, listed

COUNTS = {"words": "Words", "distinct_words": "Distinct words", "median_characters": "Median characters"}
PARALLEL_TEXT = (
    "OPUS, https://opus.nlpl.eu, has many corpora, with Bibles. Give one as --data opus:CORPUS:PAIR.",
    "The Hugging Face Hub, https://huggingface.co/datasets, lists datasets by language. Give one as "
    "--data hf:OWNER/NAME.",
    "NTREX-128, https://github.com/MicrosoftTranslator/NTREX, has the same news sentences in 128 languages, "
    "so any two of them make a pair.",
    "MAFAND-MT, https://github.com/masakhane-io/lafand-mt, has news in African languages.",
    "Autshumato has South African government text; https://github.com/LauraMartinus/ukuxhumana holds a copy.",
)
MONOLINGUAL_TEXT = (
    "For text in one language: the NCHLT corpora, or one side of any parallel corpus, as --mono."
)


def data(study: StudyRecord) -> Iterator[Block]:
    yield Heading("Data")
    rows = []
    for pair, splits in study.corpus["pairs"].items():
        for split, counts in splits.items():
            sides = [counts[language] for language in Direction.parse(pair)]
            figures = [" / ".join(f"{side[name]:,.0f}" for side in sides) for name in COUNTS]
            rows.append([f"{pair}, {split}", f"{counts['sentences']:,}", *figures])
    yield Table(["Pair and split", "Sentences", *COUNTS.values()], rows)
    yield Paragraph(" ".join(_notes_on_counts(study)), "note")
    yield Paragraph(" ".join(held_out_statement(study.data, study.pair)))
    if monolingual := study.data.monolingual:
        texts = [
            f"{counted(text.lines, 'line')} of {language_name(code)}" for code, text in monolingual.items()
        ]
        yield Paragraph(f"Monolingual text, for the recipes that use it: {listed(texts)}.")
    yield Bullets(list(map(_credit, study.data.sources)))


def _notes_on_counts(study: StudyRecord) -> Iterator[str]:
    yield "After cleaning. Two figures are those of the pair's first and second language."
    if removed := study.data.removed:
        yield f"Pairs removed: {', '.join(f'{why} {number:,}' for why, number in removed.items())}."
    if shared := study.corpus.get("shared_vocabulary"):
        shares = [
            f"{x['share_of_distinct_words']:.0%} in {language_name(code)}" for code, x in shared.items()
        ]
        target = language_name(study.corpus["target"])
        yield f"Of the distinct {target} words, the corpus also has {listed(shares)}."


def _credit(source: SourceRecord) -> str:
    name = f"{source.name} (monolingual)" if source.splits == ["mono"] else source.name
    name += " (background)" if "background" in source.splits else ""
    parts = [
        f"{name}: {source.title}" if source.title else name,
        f"Licence: {source.licence or 'not stated'}",
        source.credit and f"Credit: {source.credit}",
        source.note,
    ]
    text = " ".join(f"{part.rstrip('.')}." for part in parts if part)
    return f"{text} {source.url or ''}".strip()


def training_facts(study: StudyRecord) -> list[str]:
    roles = [f"{role} {language_name(code)}" for role, code in study.roles.items()]
    settings = "".join(f", {name}={value}" for name, value in study.set.items())
    facts = [
        f"Budget: {study.budget_rule}",
        f"Languages: {', '.join(roles)}.",
        f"Models: size {study.size}{settings}. Seeds: {', '.join(map(str, study.seeds))}.",
    ]
    if study.equal_data:
        facts.append(f"The related and the distant language were both cut to {study.equal_data:,} pairs.")
    return facts


def not_run(study: Study) -> Iterator[Block]:
    skipped = study.record.skipped
    if not skipped and not study.unfinished:
        return
    yield Heading("Not run")
    if study.unfinished:
        seeds = defaultdict(list)
        for run in sorted(study.unfinished, key=lambda run: run.state == "pending"):
            seeds[run.row, run.state, run.reason or ""].append(str(run.seed))
        rows = [
            [row, f"{'Seeds' if len(numbers) > 1 else 'Seed'} {listed(numbers)}: {state}. {reason}".strip()]
            for (row, state, reason), numbers in seeds.items()
        ]
        yield Heading(counted(len(study.unfinished), "unfinished run"), 3)
        yield Table(["Row", "State"], rows, "prose")
    if skipped:
        yield Heading(counted(len(skipped), "skipped recipe"), 3)
        yield Table(["Recipe", "Why"], [[recipe.recipe, _why(recipe)] for recipe in skipped], "prose")
    needs = [need for recipe in skipped for need in recipe.needs]
    places = [*PARALLEL_TEXT] if any(not need.startswith("mono:") for need in needs) else []
    places += [MONOLINGUAL_TEXT] if any(need.startswith("mono:") for need in needs) else []
    if places:
        yield Paragraph(
            "Where such data is published. Check that a source has your languages, and its licence."
        )
        yield Bullets(places)


def _why(skipped: Skipped) -> str:
    if not skipped.needs:
        return skipped.reason
    return f"{skipped.reason} To unlock it, add {listed(map(_need_in_words, skipped.needs))}."


def _need_in_words(need: str) -> str:
    if need.startswith("mono:"):
        return f"{language_name(need.removeprefix('mono:'))} text"
    return f"{'–'.join(map(language_name, Direction.parse(need)))} pairs ({need})"
