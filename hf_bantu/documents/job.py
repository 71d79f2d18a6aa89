"""What a format is given beside its file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from hf_bantu.documents import markup
from hf_bantu.documents.markup import Parts
from hf_bantu.errors import LanguageError
from hf_bantu.languages.codes import find_language, language_name
from hf_bantu.translation.drafts import Draft, Segment, joined

Drafter = Callable[[list[Segment]], Sequence[Draft]]


@dataclass(frozen=True)
class Job:
    name: str  # of the file, for messages
    draft: Drafter
    source: str = ""  # the languages are empty where a file is only read
    target: str = ""
    column: str | None = None
    wrapped: bool = False

    def translate(self, passages: Sequence[Parts]) -> list[Parts]:
        """Translate paragraphs, cells or cues. Each comes back `joined`, with all its markup."""
        cut = [list(markup.stretches(joined(passage))) for passage in passages]
        texts = [parts for passage in cut for between, parts in passage if between]
        framed = [markup.margins(markup.clustered(parts)) for parts in texts if markup.has_letters(parts)]
        drafts = self.draft([text for _, text, _ in framed])
        translations = (
            [*before, *markup.in_order(markup.unclustered(draft.parts), text), *after]
            for (before, text, after), draft in zip(framed, drafts, strict=True)
        )
        return [
            joined(
                part
                for between, parts in passage
                for part in (next(translations) if between and markup.has_letters(parts) else parts)
            )
            for passage in cut
        ]

    def changes(self, passages: Sequence[Parts]) -> list[Parts | None]:
        """As `translate`, with None for a passage that stays as it is, and so need not be written again."""
        pairs = zip(passages, self.translate(passages), strict=True)
        return [None if new == joined(old) else new for old, new in pairs]

    def translate_lines(self, texts: Iterable[str]) -> list[str]:
        """Plain texts, line by line."""
        split = [text.split("\n") for text in texts]
        drafts = iter(self.draft([[line] for lines in split for line in lines]))
        return ["\n".join(next(drafts).text for _ in lines) for lines in split]

    def translate_texts(self, texts: Iterable[str]) -> list[str]:
        """Plain texts, each with the space around it kept."""
        return [markup.plain(parts) for parts in self.translate([[text] for text in texts])]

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
