"""A phrase-based system that also borrows from related pairs. With little text it can beat a network."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    pair, has_text = (roles.source, roles.target), roles.target in roles.monolingual
    return Plan([Train(pair, related=roles.related_pairs, unpaired=has_text)], family="statistical")


if __name__ == "__main__":
    run_recipe(__file__)
