import pytest

from hf_bantu.publishing.licence_names import is_claimable, spelling, terms_of


@pytest.mark.parametrize(
    "licence, terms",
    [
        ("Unicode-DFS-2016", []),
        ("MIT and Apache", []),
        ("MIT (translations); Apache-2.0 (Winogrande)", []),
        ("CC-BY-SA-3.0 and GFDL", ["share-alike"]),
        ("CC-BY-3.0, CC-BY-4.0, CC-BY-NC-3.0 or CC-BY-NC-4.0, by story", ["non-commercial"]),
        ("MIT and CC-BY-ND-4.0", ["no-derivatives"]),
        ("Our own terms or CC-BY-NC-4.0", ["non-commercial", "unknown"]),
        ("CC-BY-4.0, by permission", ["unknown"]),
        ("MIT (confidential)", ["unknown"]),
        ("MIT (not for publication); Apache", ["unknown"]),
        (",", ["unknown"]),
        (None, ["unknown"]),
    ],
)
def test_terms_are_clear_only_if_every_licence_is(licence, terms):
    assert terms_of(licence) == terms


def test_a_card_never_claims_a_mixture():
    assert not is_claimable(spelling("MIT and Apache-2.0"))
