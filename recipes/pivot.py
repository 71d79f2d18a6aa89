"""Two models in a chain: source to related, then related to target."""

from hf_bantu import Chain, Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    first = Train((roles.source, roles.related), share=2)
    second = Train((roles.related, roles.target))
    return Plan([first, second, Chain([first, second])])


if __name__ == "__main__":
    run_recipe(__file__)
