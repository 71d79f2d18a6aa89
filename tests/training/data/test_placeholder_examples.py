import re

from hf_bantu.training.data.placeholder_examples import span_examples


def test_a_shared_name_or_span_becomes_one_number_on_both_sides():
    sources = ["Peter went to Galilee.", "Take 5-10 ml, not 7.", "Then he slept."]
    targets = ["EGalile kwaya uPetru.", "Thatha u-5-10 ml.", "Wase elala."]
    examples = span_examples(sources, targets, share=2, seed=1)
    assert len(set(examples)) == 6 and examples == span_examples(sources, targets, share=2, seed=1)
    shapes = [r"(\d+) went to (\d+)\. E-\2 kwaya u-\1\.", r"Take (\d+), not 7\. Thatha u-\1\."]
    assert [sum(bool(re.fullmatch(shape, " ".join(each))) for each in examples) for shape in shapes] == [3, 3]
    assert span_examples(sources, targets, share=0, seed=1) == []
