"""How long training is likely to go on without a budget."""

LIKELY_PASSES = 60
FEWEST_STEPS, MOST_STEPS = 1000, 20_000


def likely_tokens(tokens_a_pass: float, batch_tokens: int) -> float:
    """Little text is limited by its passes, and much text by the noise of the steps."""
    return min(max(LIKELY_PASSES * tokens_a_pass, FEWEST_STEPS * batch_tokens), MOST_STEPS * batch_tokens)


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 90 * 60 else f"{seconds / 3600:.1f} hours"
