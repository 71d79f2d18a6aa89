"""A Transformer that learns from every close relative and any monolingual text, a statistical system, or
the Transformer guided by that system: whichever is best on dev."""

import logging
from importlib.util import find_spec

from hf_bantu import Best, Generate, Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    source, target = roles.source, roles.target
    borrowed = {(source, target): roles.related_pairs}
    if roles.both_ways:
        borrowed[target, source] = [(right, left) for left, right in roles.related_pairs]
    wanted, helpful = list(borrowed), [pair for pairs in borrowed.values() for pair in pairs]
    has_aligner = find_spec("thot")  # it has no wheel for Linux on ARM
    with_text = [pair for pair in ((target, source), (source, target)) if pair[0] in roles.monolingual]
    pairs = [Generate(pair, using="statistical") for pair in with_text if has_aligner]
    network = [Train(*wanted, synthetic=pairs)]
    if helpful:
        # The rate falls in one line across the two stages.
        everything = Train(*wanted, *helpful, synthetic=pairs, related=helpful, share=0.85, rate=(1, 0.15))
        scarce = Train(
            *wanted, synthetic=pairs, related=helpful, start_from=everything, share=0.15, rate=(0.15, 0)
        )
        network = [everything, scarce]
    if not has_aligner:
        logging.getLogger("hf_bantu").warning("Without sil-thot, no statistical system is trained.")
        return Plan(network, size="auto")
    phrases = [Train(pair, family="statistical", related=borrowed[pair]) for pair in wanted]
    return Plan([*phrases, *pairs, *network, Best([network[-1], *phrases])], size="auto")


if __name__ == "__main__":
    run_recipe(__file__)
