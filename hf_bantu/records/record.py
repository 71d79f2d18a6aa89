"""What all stored records share."""

from typing import Any

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 3

Json = dict[str, Any]


class Record(BaseModel):
    """A field's default is what a file means by leaving it out, so it must never change."""

    # A model family adds fields of its own.
    model_config = ConfigDict(extra="allow", populate_by_name=True, ser_json_inf_nan="constants")

    def as_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)
