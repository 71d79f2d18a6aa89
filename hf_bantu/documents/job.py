"""What a format is given beside its file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from hf_bantu.documents import markup
from hf_bantu.documents.checks import is_whole
from hf_bantu.documents.left import DAMAGED, NOT_ICU, UNBROKEN_RUNS, Left
from hf_bantu.documents.markup import Parts, Passage
from hf_bantu.documents.syntax import icu, templates
from hf_bantu.errors import LanguageError
from hf_bantu.languages.codes import find_language, language_name
from hf_bantu.translation.drafts import Draft, Segment, joined, text_of
from hf_bantu.translation.placeholders.spans import LONGEST_RUN, UNBROKEN

Drafter = Callable[[list[Segment]], Sequence[Draft]]


@dataclass(frozen=True)
class Job:
    name: str  # of the file, for messages
    draft: Drafter
    source: str = ""  # the languages are empty where a file is only read
    target: str = ""
    column: str | None = None
    wrapped: bool = False
    masks: Mapping[str, str] = field(default_factory=dict)  # the template tags that a format has hidden
    left: Left = field(default_factory=Left)  # gains the text that stays in the source language

    def translate(self, units: Sequence[Parts]) -> list[Parts | None]:
        """Translate paragraphs, cells or cues. Each comes back `joined`, with all its markup.

        None stands for one that would be damaged. It must keep its source text, and is noted in `left`.
        """
        passages = [self._read(joined(unit)) for unit in units]
        drafts = iter(self.draft([text for passage in passages if passage for text in passage.texts]))
        return [
            self._checked(passage, list(islice(drafts, len(passage.texts)))) if passage else None
            for passage in passages
        ]

    def changes(self, units: Sequence[Parts]) -> list[Parts | None]:
        """As `translate`, with None for every unit that stays as it is, and so need not be written again."""
        pairs = zip(units, self.translate(units), strict=True)
        return [None if new == joined(old) else new for old, new in pairs]

    def translate_texts(self, texts: Iterable[str]) -> list[str]:
        """Plain texts, each with the space around it kept."""
        texts = list(texts)
        pairs = zip(texts, self.translate([[text] for text in texts]), strict=True)
        return [text if parts is None else text_of(parts) for text, parts in pairs]

    def translate_lines(self, texts: Iterable[str]) -> list[str]:
        """Plain texts as they are typed, with exactly one draft for each line."""
        split = [text.split("\n") for text in texts]
        drafts = iter(self.draft([[line] for lines in split for line in lines]))
        return ["\n".join(next(drafts).text for _ in lines) for lines in split]

    def leave(self, reason: str, text: str) -> None:
        """Note a text that stays in the source language."""
        self.left.add(reason, templates.shown(text, self.masks))

    def _read(self, unit: Parts) -> Passage | None:
        """Text in any format may hold a template's tags, or be an ICU message."""
        text = markup.plain(unit)
        for run in UNBROKEN.findall(text) if len(text) > LONGEST_RUN else ():
            self.leave(UNBROKEN_RUNS, run)
        try:
            return Passage(templates.read(icu.read(unit), self.masks))
        except icu.BrokenMessage:
            self.leave(NOT_ICU, text)
            return None

    def _checked(self, passage: Passage, drafts: list[Draft]) -> Parts | None:
        source, translation = passage.parts, passage.with_translations([draft.parts for draft in drafts])
        written = markup.without_syntax(icu.quoted(source, translation))
        if all(map(is_whole, passage.texts, drafts)) and icu.reads_back(source, written):
            return written
        self.leave(DAMAGED, markup.plain(source))
        return None

    def check_languages(self, *, source: str | None = None, target: str | None = None) -> None:
        """Refuse a file that declares other languages than the job's."""
        sides = (source, self.source, "from", "--from"), (target, self.target, "into", "--to")
        for declared, wanted, side, option in sides:
            code = find_language(declared) if declared else None
            if code and wanted and code != wanted:
                raise LanguageError(
                    f"{self.name} is for translating {side} {language_name(code)}, not "
                    f"{language_name(wanted)}. Give {option} {code}, or change the language in the file."
                )
