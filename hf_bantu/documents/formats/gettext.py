"""gettext catalogues: fill the empty translations, and mark them fuzzy."""

import re
from collections.abc import Iterator

from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

from hf_bantu.corpus.formats.gettext_entries import Entry, header_field, quoted, read_entries
from hf_bantu.documents.job import Job
from hf_bantu.documents.left import DAMAGED
from hf_bantu.documents.splicing import Edit, rewrite_text, splice
from hf_bantu.documents.syntax.directives import Directives
from hf_bantu.documents.syntax.shortcuts import with_shortcut, without_shortcuts
from hf_bantu.translation.drafts import text_of

_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;")


def rewrite(content: bytes, job: Job) -> bytes:
    return rewrite_text(content, job, _translate)


def _translate(text: str, job: Job) -> str:
    entries = list(read_entries(text, job.name))
    header = next((entry for entry in entries if entry.is_header), None)
    fields = header.targets[0] if header else ""
    job.check_languages(target=header_field(fields, "Language"))
    messages = [entry for entry in entries if not entry.is_header]
    plural_forms = _plural_forms(fields, messages, job.target)
    forms = int(_PLURAL_FORMS.findall(plural_forms)[0])

    wanted = [(entry, gaps) for entry in messages if (gaps := _gaps(entry, forms))]
    drafts = _drafts([(entry, source) for entry, gaps in wanted for source in gaps.values()], job)
    edits = []
    for entry, gaps in wanted:
        filled = {form: next(drafts) for form in gaps}
        kept = {form: target for form, target in enumerate(entry.targets) if target}
        if all(filled.values()):  # else it stays empty, and the program shows the source
            edits += [_targets(entry, kept | filled), _fuzzy(entry, text)]
    if edits:
        edits.insert(0, _header(header, _completed(fields, job.target, plural_forms)))
    return splice(text, edits)


def _plural_forms(fields: str, messages: list[Entry], language: str) -> str:
    """The file's own rule stays if somebody chose it for this language, or has translated plurals by it."""
    own = header_field(fields, "Plural-Forms")
    is_used = any("msgid_plural" in entry.sources and any(entry.targets) for entry in messages)
    if _PLURAL_FORMS.search(own) and (is_used or header_field(fields, "Language")):
        return own
    count, rule = PLURALS.get(language, DEFAULT_PLURAL)
    return f"nplurals={count}; plural={rule};"


def _gaps(entry: Entry, forms: int) -> dict[int, str]:
    """The source of each empty form."""
    singular, plural = entry.sources["msgid"], entry.sources.get("msgid_plural")
    sources = [singular] if plural is None else [singular] * (forms > 1) + [plural] * max(1, forms - 1)
    return {
        form: source
        for form, source in enumerate(sources)
        if source and not any(entry.targets[form : form + 1])
    }


def _drafts(messages: list[tuple[Entry, str]], job: Job) -> Iterator[str]:
    """Each message's translation, or nothing where a program could not use it as it does the source."""
    directives = [Directives(entry.flags) for entry, _ in messages]
    sources = [source for _, source in messages]
    units = without_shortcuts(list(map(Directives.read, directives, sources)))
    translations = job.translate([parts for parts, _ in units])
    for known, source, (_, sign), parts in zip(directives, sources, units, translations, strict=True):
        draft = known.escaped(text_of(with_shortcut(parts, sign) or [])) if parts else ""
        if parts and not (draft and known.outline(draft) == known.outline(source)):
            job.leave(DAMAGED, source)
            draft = ""
        yield draft


def _targets(entry: Entry, targets: dict[int, str]) -> Edit:
    keyword = "msgstr[{}]" if "msgid_plural" in entry.sources else "msgstr"
    lines = (f"{keyword.format(form)} {quoted(target)}" for form, target in sorted(targets.items()))
    return Edit(entry.targets_start, entry.end, "\n".join(lines))


def _fuzzy(entry: Entry, text: str) -> Edit:
    starts = {comment["comment"][:2]: comment.start("comment") for comment in reversed(entry.comments)}
    if "#," in starts:
        return Edit(starts["#,"] + 2, starts["#,"] + 2, "" if "fuzzy" in entry.flags else " fuzzy,")
    at = starts.get("#|", entry.start)
    return Edit(at, at, "#, fuzzy\n" if text[at - 1 : at] in ("", "\n") else "\n#, fuzzy\n")


def _completed(fields: str, language: str, plural_forms: str) -> str:
    """A template names neither its language, nor its encoding, nor its plurals."""
    content_type = header_field(fields, "Content-Type")
    values = {
        "Language": header_field(fields, "Language") or language,
        "Content-Type": content_type if "utf-8" in content_type.lower() else "text/plain; charset=UTF-8",
        "Plural-Forms": plural_forms,
    }
    lines = []
    for line in fields.splitlines():
        name = line.partition(":")[0]
        lines.append(f"{name}: {values.pop(name)}" if name in values else line)
    return "".join(f"{line}\n" for line in (*lines, *map(": ".join, values.items())))


def _header(header: Entry | None, fields: str) -> Edit:
    written = "\n".join(['msgstr ""', *map(quoted, fields.splitlines(keepends=True))])
    if not header:
        return Edit(0, 0, f'msgid ""\n{written}\n\n')
    return Edit(0, 0, "") if fields == header.targets[0] else Edit(header.targets_start, header.end, written)
