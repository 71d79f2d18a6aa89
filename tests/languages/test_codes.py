import subprocess
import sys

import iso639
import pytest

from hf_bantu.errors import LanguageError
from hf_bantu.languages import Direction, are_close, kinship, language_code, language_name, tag
from hf_bantu.languages.table import LANGUAGES


@pytest.mark.parametrize(
    "name", ["zu", "zul", "zul_Latn", "zu-ZA", "zu_Latn_ZA", "isiZulu", "Isi Zulu", "Zulu", " zulu "]
)
def test_any_name_in_any_case_gives_the_code(name):
    assert {language_code(spelling) for spelling in (name, name.upper(), name.lower())} == {"zu"}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Northern Sotho", "nso"),
        ("swh_Latn", "sw"),
        ("lgm", "lgm"),
        ("Lega-Mwenga", "lgm"),
        ("hau_Latn", "ha"),
    ],
)
def test_other_languages(name, code):
    assert language_code(name) == code


def test_names_and_tags():
    assert (language_name("zu"), language_name("lgm"), tag("isiXhosa")) == ("isiZulu", "Lega-Mwenga", "<2xh>")


def test_the_table_agrees_with_iso():
    for code, language in LANGUAGES.items():
        iso = iso639.Language.match(code)
        assert (iso.part1 or iso.part3, language_code(iso.part3)) == (code, code)
        names = " ".join((language.name, *language.aliases)).casefold()
        assert iso.name.split(" (")[0].casefold()[:4] in names, (language, iso.name)
        assert {language_code(name) for name in (language.name, *language.aliases)} == {code}


@pytest.mark.parametrize(
    ("name", "message"), [("Zuluu", "ISO 639"), ("Ndebele", "nr for .* or nd for"), ("", "ISO")]
)
def test_unknown_and_ambiguous_names_are_refused(name, message):
    with pytest.raises(LanguageError, match=message):
        language_code(name)


@pytest.mark.parametrize("text", ["en-zu", "EN-ZU", "eng_Latn-zul_Latn", "English-isiZulu", "en-GB-zu-ZA"])
def test_direction(text):
    direction = Direction.parse(text)
    assert (str(direction), direction.reversed()) == ("en-zu", ("zu", "en"))


@pytest.mark.parametrize("text", ["en", "zu-zul", "en-qqqq", "en-zu-xh"])
def test_bad_directions(text):
    with pytest.raises(LanguageError):
        Direction.parse(text)


def test_kinship_ranks_group_then_zone_then_family():
    assert [kinship("zu", other) for other in ("xh", "sn", "sw", "en", "lgm")] == [3, 2, 1, 0, 0]
    assert are_close("st", "tn")
    assert not are_close("zu", "st")
    assert not are_close("en", "en")


def test_importing_loads_nothing_heavy():
    code = "import sys, hf_bantu.languages, hf_bantu.corpus, hf_bantu.cli.data; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "datasets", "pandas", "numpy", "iso639"} & set(loaded.split())
