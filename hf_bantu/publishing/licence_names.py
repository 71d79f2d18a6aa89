"""Licences by name: which the Hub knows, and what a name says of its terms."""

import difflib
import re

from hf_bantu.errors import SettingsError

LIST_OF_IDS = "https://huggingface.co/docs/hub/repositories-licenses"
_HUB_IDS = """
afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m bigscience-bloom-rail-1.0
bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc0-1.0 cc-by-2.0
cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cdla-permissive-1.0
cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m deepfloyd-if-license ecl-2.0 epl-1.0 epl-2.0
etalab-2.0 eupl-1.1 eupl-1.2 fair-noncommercial-research-license gemma gfdl gpl gpl-2.0 gpl-3.0
grok2-community h-research intel-research isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 llama3 llama3.1 llama3.2
llama3.3 llama4 lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openmdw-1.0 openrail openrail++ osl-3.0
other pddl postgresql unknown unlicense wtfpl zlib
"""
HUB_IDS = _HUB_IDS.split()
NO_CLAIM = ("other", "unknown")

# Licences whose terms are clear, and all of which let a copy of the text be passed on. A Creative Commons
# one may lack its version, or name a country: CC-BY, CC-BY-2.5-ZA.
_CLEAR = re.compile(
    r"mit|apache(-2\.0)?|bsd-[23]-clause|unlicense|public-domain|cc0(-1\.0)?"
    r"|unicode(-dfs-201[56]|-3\.0)?|gfdl(-1\.[123])?"
    r"|cc-by(-nc)?(-sa|-nd)?(-\d\.\d(-[a-z]{2}|-igo|-international)?)?"
)
# Between the licences of a source that has several, and what may say which part each is for:
# "MIT (translations); Apache-2.0 (questions)", "CC-BY-3.0 or CC-BY-4.0, by story".
_BETWEEN = re.compile(r"-?[,;/+&]-?(?:(?:and|or)-)?|-(?:and|or)-")
_WHICH_PART = re.compile(r"-\(\w+\)$|^by-(?:story|book|file|document|source)$")
RESTRICTIONS = {
    "non-commercial": re.compile(r"\bnc\b|non-?commercial"),
    "share-alike": re.compile(r"\bsa\b|share-?alike|\b[al]?gpl|\bodbl\b|\bgfdl\b"),
    "no-derivatives": re.compile(r"\bnd\b|no-?deriv"),
}


def spelling(licence: str | None) -> str:
    return "-".join(str(licence or "").lower().replace("_", " ").split())


def terms_of(licence: str | None) -> list[str]:
    """Its restrictions, and "unknown" if it may have others."""
    licence = spelling(licence)
    found = [term for term, pattern in RESTRICTIONS.items() if pattern.search(licence)]
    return found if all(map(_CLEAR.fullmatch, _each_in(licence))) else [*found, "unknown"]


def _each_in(licence: str) -> list[str]:
    """With "or" as with "and", every one must be clear, as it may be the only one for a part of the text."""
    names = [name for piece in _BETWEEN.split(licence) if (name := _WHICH_PART.sub("", piece))]
    return names if len(names) > 1 else [licence]


def is_claimable(licence: str) -> bool:
    """Whether a card can take it over by itself: the Hub knows the name, and we know the terms."""
    return licence in HUB_IDS and bool(_CLEAR.fullmatch(licence))


def hub_id(licence: str) -> str:
    if (spelt := spelling(licence)) in HUB_IDS:
        return spelt
    versions = [name for name in HUB_IDS if re.fullmatch(re.escape(spelt) + r"-[\d.]+", name)]
    close = versions or difflib.get_close_matches(spelt, HUB_IDS)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise SettingsError(
        f"The Hub has no licence {licence!r}.{hint} Give an identifier from {LIST_OF_IDS}, or `other`."
    )
