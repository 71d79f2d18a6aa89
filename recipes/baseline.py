"""The scarce pair alone: what every other protocol has to beat."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    return Plan([Train((roles.source, roles.target))])


if __name__ == "__main__":
    run_recipe(__file__)
