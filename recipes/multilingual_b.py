"""One model for the scarce pair, and source to a distant language."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    return Plan([Train((roles.source, roles.target), (roles.source, roles.distant))])


if __name__ == "__main__":
    run_recipe(__file__)
