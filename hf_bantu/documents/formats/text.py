"""Plain text: one line out for each line in."""

import io
from collections.abc import Iterator

from hf_bantu.documents.job import Job
from hf_bantu.documents.streams import line_batches
from hf_bantu.documents.wrapped import translate_wrapped


def rewrite(content: bytes, job: Job) -> bytes:
    return b"".join(translate_stream(io.BytesIO(content), job))


def translate_stream(stream: io.BufferedIOBase, job: Job) -> Iterator[bytes]:
    """Answer lines as they arrive."""
    batches = line_batches(stream, job.name)
    if job.wrapped:
        batches = iter([[line for batch in batches for line in batch]])
    for batch in batches:
        batch = [line.rstrip() for line in batch]
        lines = translate_wrapped(batch, job.translate_texts) if job.wrapped else job.translate_texts(batch)
        yield "".join(f"{line}\n" for line in lines).encode()
