"""A corpus under the rules that are written for runs."""

from hf_bantu.records import Manifest
from hf_bantu.records.manifest import DataRecord, RequestRecord, SourceRecord, StoredOptions


def as_run(sources: list[SourceRecord]) -> Manifest:
    """As much of a manifest as those rules read. A dataset gives away its test sets too, so all count."""
    data = DataRecord(
        pairs={},
        sources=[source.model_copy(update={"splits": ["train"]}) for source in sources],
        options=StoredOptions(default_filters=[]),
    )
    return Manifest.model_construct(data=data, request=RequestRecord.model_construct(init=None, teacher=None))
