"""Learn from every close relative in the data, then finish on the scarce pair."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    source, target = roles.source, roles.target
    wanted = [(source, target)]
    helpful = [
        pair for other in roles.relatives for pair in ((source, other), (other, target)) if pair in sizes
    ]
    if roles.both_ways:
        wanted += [(target, source)]
        helpful += [(right, left) for left, right in helpful]
    if not helpful:
        return Plan([Train(*wanted)])
    # The rate falls in one line across the two stages.
    everything = Train(*wanted, *helpful, share=0.85, rate=(1, 0.15))
    return Plan([everything, Train(*wanted, start_from=everything, share=0.15, rate=(0.15, 0))])


if __name__ == "__main__":
    run_recipe(__file__)
