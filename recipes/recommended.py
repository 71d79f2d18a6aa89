"""A Transformer that learns from every close relative and any monolingual text, a statistical system, or
the two together: whichever is best on dev."""

from hf_bantu import Best, Generate, Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    source, target = roles.source, roles.target
    borrowed = {(source, target): roles.related_pairs}
    if roles.both_ways:
        borrowed[target, source] = [(right, left) for left, right in roles.related_pairs]
    wanted, helpful = list(borrowed), [pair for pairs in borrowed.values() for pair in pairs]
    with_text = [pair for pair in ((target, source), (source, target)) if pair[0] in roles.monolingual]
    pairs = [Generate(pair, using="statistical") for pair in with_text]
    network = [Train(*wanted, synthetic=pairs)]
    if helpful or roles.has_background:
        # The rate falls in one line across the two stages. The second finishes on the user's own text.
        everything = Train(*wanted, *helpful, synthetic=pairs, related=helpful, share=0.85, rate=(1, 0.15))
        scarce = Train(
            *wanted,
            synthetic=pairs,
            related=[] if roles.has_background else helpful,
            background=2 if roles.has_background else None,
            start_from=everything,
            share=0.15,
            rate=(0.15, 0),
        )
        network = [everything, scarce]
    phrases = [
        Train(pair, family="statistical", related=borrowed[pair], unpaired=pair[1] in roles.monolingual)
        for pair in wanted
    ]
    return Plan([*phrases, *pairs, *network, Best([network[-1], *phrases])], size="auto")


if __name__ == "__main__":
    run_recipe(__file__)
