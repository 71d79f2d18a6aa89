"""One model for source to related and related to target, which never sees the scarce pair."""

from hf_bantu import Plan, Roles, Sizes, Train, run_recipe


def recipe(roles: Roles, sizes: Sizes) -> Plan:
    stage = Train((roles.source, roles.related), (roles.related, roles.target), only_into=roles.target)
    # Otherwise each input language has one output language, and the model learns to ignore the tag.
    return Plan([stage], settings={"reverse_ratio": 0.4, "denoising_ratio": 0.3, "temperature": 10})


if __name__ == "__main__":
    run_recipe(__file__)
