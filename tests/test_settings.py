from hf_bantu.settings import Settings


def test_the_machine_s_settings_are_not_among_those_that_decide_the_result():
    usual = Settings(learning_rate=0.5).without_machine()
    assert Settings(learning_rate=0.5, threads=3, cuda_graph=True).without_machine() == usual
    assert Settings(learning_rate=0.5, temperature=2).without_machine() != usual


def test_a_resumed_run_keeps_its_own_settings_but_not_its_machine():
    stored = Settings(learning_rate=0.5, threads=8, use_cpu=True).model_dump()
    resumed = Settings(temperature=2, learning_rate=0.1, threads=2).resumed(stored)
    assert resumed == Settings(learning_rate=0.5, threads=2, use_cpu=False)
