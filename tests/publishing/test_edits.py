import shutil
from pathlib import Path

import pytest
from huggingface_hub import EvalResult, ModelCard
from hypothesis import given
from hypothesis import strategies as st

import hf_bantu
from hf_bantu.publishing.edits import with_edits

STORED_RUN = Path(__file__).parents[1] / "stored" / "run-1"
OURS = "## Thanks\n\nTo the reading club.\n\n```text\nfirst\n\nsecond\n```"


@pytest.mark.parametrize("is_stored", [False, True])
def test_an_export_keeps_what_the_owner_wrote(run, tmp_path, is_stored):
    run = shutil.copytree(STORED_RUN, tmp_path / "stored") if is_stored else run
    card = ModelCard.load(run / "README.md")
    card.text = card.text.replace("## Architecture", f"{OURS}\n\n## Architecture")
    card.text = card.text.replace("With hf_bantu, which", "Ask us for help.\n\nWith hf_bantu, which")
    card.text = card.text.replace("Researchers, students", "Nurses, students")
    card.data["license"], card.data["contact"] = "cc-by-4.0", "the club"
    card.data.eval_results.append(EvalResult("translation", "custom", "leaflets", "bleu", 3.5))
    (run / "README.md").write_bytes(str(card).replace("\n", "\r\n").encode())
    (run / "LICENSE").write_text("Our terms.")

    hf_bantu.export(run, tmp_path / "export")
    kept = ModelCard.load(tmp_path / "export" / "README.md")
    assert f"{OURS}\n\n## Architecture" in kept.text and "Ask us for help." in kept.text
    assert "Nurses, students" in kept.text and "Researchers, students" not in kept.text
    assert "This is an export" in kept.text and "from_pretrained" not in kept.text
    assert (kept.data.license, kept.data["contact"]) == ("cc-by-4.0", "the club")
    assert kept.data.library_name == "ctranslate2" and kept.data.eval_results == card.data.eval_results
    assert "LICENSE" in hf_bantu.push(tmp_path / "export", "owner/model", dry_run=True)


def card_of(blocks):
    return ModelCard("---\nlicense: mit\n---\n" + "\n\n".join(blocks))


WRITTEN = [f"Paragraph {number}." for number in range(6)]


def changes(author):
    """Each paragraph is kept, removed, replaced or followed by another."""
    choices = [
        st.sampled_from([[each], [], [f"{author} {each}"], [each, f"{author} {each}"]]) for each in WRITTEN
    ]
    return st.tuples(*choices).map(lambda parts: [block for part in parts for block in part])


@given(changes("Owner's"), changes("New"))
def test_both_sides_changes_are_kept_in_their_order(edited, new):
    merged = with_edits(card_of(new), written=card_of(WRITTEN), edited=card_of(edited)).text.strip()
    blocks = merged.split("\n\n") if merged else []
    for own, other in ((edited, new), (new, edited)):
        expected = [each for each in own if each not in WRITTEN or each in other]
        assert sorted(each for each in blocks if each in own or each in WRITTEN) == sorted(expected)
        assert [each for each in blocks if each in own] == expected
