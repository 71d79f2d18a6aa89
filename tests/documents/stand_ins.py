"""Translators whose output a test can predict."""

import re

from hf_bantu.documents import formats
from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import plain
from hf_bantu.translation.drafts import Draft


def same(parts):
    return parts


def upper(parts):
    return [part.upper() if isinstance(part, str) else part for part in parts]


def backwards(parts):
    """The words in capitals and in reverse order, each with its markup."""
    pieces, opened = [], []
    for part in upper(parts):
        if isinstance(part, str):
            pieces += re.findall(r"\s+|\S+", part)
        elif part.role == "open":
            opened.append(len(pieces))
            pieces.append(part)
        elif part.role == "close":
            start = opened.pop()
            pieces.append(pieces[start])
            pieces[start] = part
        else:
            pieces.append(part)
    return pieces[::-1]


def says(text):
    return lambda parts: [text]


def run(name, content, change=upper, seen=None, target="zu", **options):
    """Translate a file's bytes or text from English to isiZulu. `seen` gains what the translator reads."""

    def draft(segments):
        if seen is not None:
            seen.extend(plain(segment) for segment in segments)
        return [Draft(tuple(change(list(segment)))) for segment in segments]

    job = Job(name, draft, "en", target, **options)
    if isinstance(content, str):
        return formats.rewrite(content.encode(), job).decode()
    return formats.rewrite(content, job)


def read(name, content, **options):
    run(name, content, same, seen := [], **options)
    return seen
