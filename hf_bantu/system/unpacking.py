"""How large a packed file may grow: an archive, a Parquet file, or a Word or Excel file."""

import io
import zipfile

from hf_bantu.errors import DataError

MAX_UNPACKED = 8 * 2**30
MAX_EXPANSION = 100  # text packs to a third or a tenth
ALWAYS_ALLOWED = 64 * 2**20


class Allowance:
    """How much one file may unpack to, with all the archives inside it."""

    def __init__(self, name: str, packed_bytes: int, limit: int | None = None) -> None:
        self.name, self.spent = name, 0
        self.limit = limit or min(MAX_UNPACKED, max(ALWAYS_ALLOWED, MAX_EXPANSION * packed_bytes))

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self.limit:
            raise DataError(
                f"{self.name} unpacks to more than the limit for it, {self.limit / 2**20:,.0f} MiB. "
                "Divide it into smaller files or, if it is an archive, unpack it and give the files."
            )


def check_unpacked(content: bytes, name: str, limit: int | None = None) -> None:
    """Word and Excel files are zip archives."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())  # zipfile reads no more than this
    except zipfile.BadZipFile:
        return  # the format says what is wrong with it
    Allowance(name, len(content), limit).spend(size)
