"""A parent learns source to a distant language; its child then learns the scarce pair."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    parent = Train((roles.source, roles.distant), share=3)
    child = Train((roles.source, roles.target), start_from=parent, rate=(0.5, 0))
    return Plan([parent, child])


if __name__ == "__main__":
    run_recipe(__file__)
