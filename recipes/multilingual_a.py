"""One model for the scarce pair, source to related, and related to target."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    source, target, related = roles.source, roles.target, roles.related
    return Plan([Train((source, target), (source, related), (related, target))])


if __name__ == "__main__":
    run_recipe(__file__)
