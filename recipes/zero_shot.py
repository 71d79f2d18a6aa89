"""One model for source to related and related to target, which never sees the scarce pair."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    return Plan([Train((roles.source, roles.related), (roles.related, roles.target))])


if __name__ == "__main__":
    run_recipe(__file__)
