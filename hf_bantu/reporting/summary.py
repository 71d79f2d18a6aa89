"""The opening sentences: what won, by how much, whether it could be chance, and what to distrust."""

from collections.abc import Iterator

from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import Lead, Ranking, Standing
from hf_bantu.reporting.words import METRICS, counted, is_zero, languages, listed, p_value, signed

SHORT, LONG = 0.75, 1.25  # of the references' length
MUCH_OFF_TARGET = 0.2
LOW_BLEU = 1.0


def summarise(comparison: Comparison) -> Iterator[str]:
    best, tied = comparison.systems[0], _tied(comparison.ranking)
    yield _tie(comparison, tied) if len(tied) > 1 else _winner(comparison)
    yield f"{best.name}: {best.description}"
    if len(comparison.ranked) > 1:
        yield from _margins(comparison)
    yield from _limits(comparison)
    yield from cautions(comparison.ranking)


def _tied(ranking: Ranking) -> list[Standing]:
    """The first row, and those that it leads by too little BLEU to show."""
    return [row for row in ranking.rows if is_zero(ranking.rows[0].bleu.mean - row.bleu.mean)]


def _tie(comparison: Comparison, tied: list[Standing]) -> str:
    ranking = comparison.ranking
    chrf = [f"{row.chrf.mean:.1f}" for row in tied]
    return (
        f"For {languages(comparison.test.direction)}, {listed(row.row for row in tied)} tie"
        f"{_at_this_budget(ranking)}, with BLEU {tied[0].bleu.mean:.1f} over "
        f"{counted(ranking.sentences, 'test sentence')}. "
        f"Their chrF is {listed(chrf) if len(set(chrf)) > 1 else chrf[0]}."
    )


def _at_this_budget(ranking: Ranking) -> str:
    return " at this budget" if any(row.still_improving for row in ranking.rows) else ""


def _winner(comparison: Comparison) -> str:
    ranking, system = comparison.ranking, comparison.systems[0]
    best, *others = ranking.rows
    place = f"ranks first{_at_this_budget(ranking)}" if others else "is the only row so far"
    seeds = f"{counted(len(best.seeds), 'seed')} and " if system.recipe else ""
    return (
        f"For {languages(comparison.test.direction)}, {best.row} {place}, with BLEU {best.bleu.mean:.1f} and "
        f"chrF {best.chrf.mean:.1f} over {seeds}{counted(ranking.sentences, 'test sentence')}."
    )


def _margins(comparison: Comparison) -> Iterator[str]:
    best, *others = (system.name for system in comparison.systems)
    second, baseline = others[0], comparison.baseline
    leads = {other: comparison.lead(best, other, "bleu") for other in others}
    if baseline is None:
        yield "There is no baseline in the ranking, so no gain over one is given."
    elif baseline == best:
        yield "It is the baseline: nothing scores above it."
    else:
        name = "" if baseline == "baseline" else f", {baseline},"
        yield _margin(f"the baseline{name}", leads[baseline])
    if second != baseline and not is_zero(leads[second].value):  # a tie is in the headline
        yield _margin(f"the runner-up, {second},", leads[second])
    by_chrf = comparison.lead(best, second, "chrf")
    if by_chrf.is_settled and round(by_chrf.value, 1) > 0 and not leads[second].significant:
        yield f"Its lead of {by_chrf.value:.1f} in chrF over {second} does pass the test."
    close = [other for other, lead in leads.items() if not lead.significant and not lead.still_improving]
    if len(close) == len(others) > 2:
        yield f"BLEU cannot tell {best} from any other row."
    elif set(close) - {second, baseline}:
        yield f"BLEU cannot tell {best} from {listed(close)}."


def _margin(other: str, lead: Lead) -> str:
    if is_zero(lead.value):
        return f"It has the same BLEU as {other.rstrip(',')}."
    p = p_value(lead.p_holm)
    facts = f"corrected p {p}" if p.startswith("<") else f"corrected p = {p}"
    if lead.low is not None and lead.high is not None:
        facts = f"95% interval {signed(lead.low)} to {signed(lead.high)}; {facts}"
    return f"It leads {other} by {lead.value:.1f} BLEU ({facts}), {_verdict(lead)}."


def _verdict(lead: Lead) -> str:
    if lead.still_improving:
        return f"which is no verdict: {listed(lead.still_improving)} had not stopped improving"
    if not lead.significant:
        if lead.low is not None and lead.low > 0:
            return f"which could be chance, given that {lead.corrected_for} comparisons were made"
        return "which could be chance"
    if lead.counts_seeds:
        return "which is unlikely to be chance"
    return "which is more than the choice of test sentences explains; seeds are not counted"


def _limits(comparison: Comparison) -> Iterator[str]:
    systems = comparison.systems

    def named(names: list[str]) -> str:
        return "every row" if len(names) == len(systems) > 1 else listed(names)

    if improving := [system.name for system in systems if system.still_improving]:
        yield (
            f"Still improving when training stopped: {named(improving)}. Such a score shows what this "
            "budget gives, not what the protocol can reach; longer training could rank otherwise."
        )
    if single := [system.name for system in systems if not system.counts_seeds]:
        yield (
            f"One seed gives no deviation: for {named(single)}, intervals count only the test sentences, and "
            "another training could rank otherwise."
        )
    if unknown := [system.name for system in systems if not system.knows_training]:
        yield (
            f"Test sentences may be in the training text of {named(unknown)}: that text could not be "
            "checked. If they are, the scores are too high."
        )


def cautions(ranking: Ranking) -> Iterator[str]:
    """What should make a reader doubt one direction's ranking."""
    rows, floor = ranking.rows, ranking.copied_source
    if ranking.left_out:
        yield (
            f"Of {ranking.sentences + ranking.left_out:,} test sentences, {ranking.left_out:,} are in some "
            "row's training text, and are left out for every row."
        )
    if ranking.unranked:
        yield not_ranked(ranking.unranked)
    best, by_chrf = rows[0], max(rows, key=lambda row: row.chrf.mean)
    if by_chrf not in _tied(ranking) and not is_zero(by_chrf.chrf.mean - best.chrf.mean):
        yield (
            f"BLEU and chrF disagree on the winner: by chrF it is {by_chrf.row}, with "
            f"{by_chrf.chrf.mean:.1f} against {best.chrf.mean:.1f} for {best.row}."
        )
    if best.bleu.mean < LOW_BLEU:
        yield f"Every BLEU is below {LOW_BLEU:.0f}, where it hardly tells systems apart."
    for metric, title in METRICS.items():
        below = [row.row for row in rows if row.score(metric).mean <= floor[metric]]
        if below and floor[metric] >= LOW_BLEU:
            yield f"Copying the source, at {title} {floor[metric]:.1f}, is no worse than {listed(below)}."
    ratios = {row.row: row.length_ratio.mean for row in rows if row.length_ratio}
    if long := [f"{name} ({ratio:.2f} times)" for name, ratio in ratios.items() if ratio > LONG]:
        yield f"Output is far longer than the references, which flatters chrF, for {listed(long)}."
    if short := [f"{name} ({ratio:.2f} times)" for name, ratio in ratios.items() if ratio < SHORT]:
        yield f"Output is far shorter than the references for {listed(short)}."
    shares = {row.row: row.off_target.mean for row in rows if row.off_target}
    if astray := [f"{name} ({share:.0%})" for name, share in shares.items() if share > MUCH_OFF_TARGET]:
        yield f"Much of the output is not in the target language for {listed(astray)}."


def not_ranked(names: list[str]) -> str:
    return f"Not ranked: {listed(names)}. Most of the output is the source, as the model gave nothing."
