import pytest

from hf_bantu.corpus import read_lines
from hf_bantu.errors import DataError


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"a\nb\n", ["a", "b"]),
        (b"a\n\nb", ["a", "", "b"]),
        (b"", []),
        (b"\xef\xbb\xbfa\r\nb\r\n", ["a", "b"]),
        (b"a\rb\r", ["a", "b"]),
        (b"a\rb\nc\n", ["a\rb", "c"]),
        ("ṱ\r\nb".encode("utf-16"), ["ṱ", "b"]),
        ("a\u2028b\u2029c\x85d\x0ce\n".encode(), ["a\u2028b\u2029c\x85d\x0ce"]),
    ],
)
def test_lines(tmp_path, data, lines):
    (tmp_path / "a").write_bytes(data)
    assert read_lines(tmp_path / "a") == lines


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a\ncaf\xe9\n", "line 2.*UTF-8"), (b"a\0b\0", "UTF-8"), (b"a\n" + b"b" * 1_000_001, "line 2.*limit")],
    ids=["latin-1", "zero bytes", "long"],
)
def test_what_is_not_text_is_refused(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(DataError, match=message):
        read_lines(tmp_path / "a")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match="nowhere"):
        read_lines(tmp_path / "nowhere")
