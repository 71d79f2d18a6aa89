from unittest.mock import Mock, patch

import pytest
import torch
from transformers import TrainerControl, TrainerState

from hf_bantu.models.defaults import WITHOUT_BUDGET
from hf_bantu.settings import Settings
from hf_bantu.training.callbacks import FollowSchedule, Forecast, KeepTimeForScoring
from hf_bantu.training.progress import Progress
from hf_bantu.training.schedule import Budget, Schedule
from hf_bantu.training.steps.muon import Muon, orthogonalise


def test_the_rate_warms_up_then_falls_with_the_steps():
    schedule = Schedule(Settings(learning_rate=1, **{"warmup_steps": 0.1}), Budget(steps=100), Progress())
    assert [schedule.rate_factor(step) for step in (0, 9, 50, 99)] == pytest.approx([0.1, 0.91, 0.5, 0.01])


def test_under_minutes_the_rate_follows_the_clock():
    progress = Progress(seconds=40, elapsed=45)
    schedule = Schedule(Settings(learning_rate=1), Budget(seconds=60), progress, rate=(1, 0.2))
    assert schedule.rate_factor(7) == pytest.approx(0.4)
    assert not schedule.is_over()
    progress.elapsed = 60
    assert schedule.is_over() and schedule.is_evaluation_due()


def evaluated_steps(budget, cost, **settings):
    """Run the callback on a clock where a step takes a second, and an evaluation `cost`."""
    schedule, control, clock = (
        Schedule(Settings(learning_rate=1, **settings), budget, Progress()),
        TrainerControl(),
        Mock(),
    )
    follower, clock.return_value = FollowSchedule(schedule), 0
    with patch("hf_bantu.training.callbacks.time", perf_counter=clock):
        follower.on_train_begin()
        while not control.should_training_stop:
            clock.return_value += 1
            follower.on_step_end(None, TrainerState(global_step=schedule.progress.steps + 1), control)
            if control.should_evaluate:
                clock.return_value += cost
                schedule.progress.record(0, {})
                follower.on_evaluate(None, None, control)
    return [point["step"] for point in schedule.progress.curve]


def test_slow_evaluations_are_spaced_out_under_minutes_alone():
    assert len(evaluated_steps(Budget(seconds=800), cost=1)) == 8
    assert evaluated_steps(Budget(seconds=800), cost=10) == [100, 400, 780]
    assert evaluated_steps(Budget(steps=800), cost=10) == list(range(100, 801, 100))
    assert evaluated_steps(Budget(seconds=800), cost=10, eval_steps=50)[:3] == [50, 100, 150]


def test_a_drive_that_is_slower_than_the_save_interval_leaves_that_interval_for_training():
    schedule = Schedule(Settings(learning_rate=1, save_minutes=1), Budget(steps=1000), Progress())
    follower, control, clock, saved = FollowSchedule(schedule), TrainerControl(), Mock(return_value=0), []
    with patch("hf_bantu.training.callbacks.time", perf_counter=clock):
        follower.on_train_begin()
        for step in range(1, 200):
            clock.return_value += 1
            follower.on_step_end(None, TrainerState(global_step=step), control)
            if control.should_save:
                clock.return_value += 90
                follower.on_save()
                saved.append(step)
    assert saved == [60, 120, 180]


def test_patience_counts_evaluations_since_the_best():
    progress = Progress()
    schedule = Schedule(Settings(learning_rate=1, **{"early_stopping_patience": 2}), Budget(), progress)
    over = []
    for progress.steps, score in enumerate([1, 0, 3, 3, 2]):
        progress.record(score, {})
        over.append(schedule.is_over())
    assert (over, progress.best_step) == ([False, False, False, False, True], 2)


def test_without_a_budget_the_rate_eases_until_dev_stalls_and_then_falls_to_zero():
    settings = Settings(learning_rate=1, **WITHOUT_BUDGET)
    schedule, rates = Schedule(settings, Budget(), progress := Progress(passes=4)), []
    while not schedule.is_over():
        rates.append(schedule.rate_factor(progress.steps))
        progress.steps += 1
        if schedule.is_evaluation_due():
            progress.record(min(progress.steps, 1000 + progress.steps / 1000), {})  # then it only creeps
            schedule.note_a_stall()
    stalled = progress.stalled_step
    assert 1300 < stalled < 1600 and progress.steps == pytest.approx(1.5 * stalled, abs=1)
    assert set(rates[100:500]) == {1} and rates[1125] == pytest.approx(2 / 3)
    halfway = round(1.25 * stalled)
    assert rates[halfway] == pytest.approx(0.5 * (500 / halfway) ** 0.5, abs=0.01) and rates[-1] < 0.01
    assert Schedule(settings, Budget(), Progress(passes=16)).rate_factor(500) == 0.5  # as the text repeats
    assert progress.curve[-1]["step"] == progress.steps


def test_a_pause_while_the_text_is_fresh_is_no_stall():
    schedule = Schedule(
        Settings(learning_rate=1, **WITHOUT_BUDGET), Budget(), progress := Progress(passes=3.9)
    )
    for progress.steps in range(100, 900, 100):
        progress.record(1, {})
        schedule.note_a_stall()
    assert not progress.stalled_step
    progress.passes = 4
    schedule.note_a_stall()
    assert progress.stalled_step == 800


def stall_in(curve, **settings):
    progress = Progress(passes=4)
    schedule = Schedule(Settings(learning_rate=1, **WITHOUT_BUDGET, **settings), Budget(), progress)
    for point in curve:
        progress.steps = point["step"]
        progress.record(point["dev"]["en-zu"]["accuracy"], point["dev"])
        schedule.note_a_stall()
    return progress.stalled_step


@pytest.mark.parametrize(("other_loss", "stall"), [(lambda step: 1 / step, None), (lambda step: 1, 4)])
def test_a_pause_in_the_score_is_no_stall_while_the_loss_falls_in_every_direction(other_loss, stall):
    def dev(step):
        return {"en-zu": {"accuracy": 0.4, "loss": 1 / step}, "en-xh": {"loss": other_loss(step)}}

    assert stall_in({"step": step, "dev": dev(step)} for step in range(1, 9)) == stall


@pytest.mark.parametrize(("latest", "stall"), [(None, 800), (250, 300), (300, 300), (900, 800)])
def test_the_cool_down_begins_at_the_latest_stall_step_unless_dev_stalls_first(latest, stall):
    steps = range(100, 1100, 100)
    curve = [{"step": step, "dev": {"en-zu": {"accuracy": min(step, 500), "loss": 1}}} for step in steps]
    assert stall_in(curve, latest_stall_step=latest) == stall


@pytest.mark.parametrize(("needed", "end", "warns"), [(20, 80, False), (300, 55, True)])
def test_under_minutes_a_stage_ends_in_time_for_the_final_scores(caplog, needed, end, warns):
    schedule = Schedule(Settings(learning_rate=1), Budget(seconds=100, scored=500), progress := Progress())
    keeper = KeepTimeForScoring(schedule, lambda: needed)
    while not schedule.is_over():
        progress.elapsed += 1
        keeper.on_step_end()
    assert (progress.elapsed, "past --minutes" in caplog.text) == (end, warns)


def test_dropout_grows_as_the_text_repeats_unless_it_is_set():
    def dropout(passes, **settings):
        return Schedule(Settings(learning_rate=1, **settings), Budget(), Progress(passes=passes)).dropout()

    assert dropout(1) == 0 < dropout(10) < dropout(1000) == 0.3
    assert dropout(1000, dropout="0.1") == 0.1


def test_muons_shortcut_for_wide_matrices_gives_the_plain_iteration():
    torch.manual_seed(0)
    gradients = torch.randn(2, 32, 32) * torch.logspace(0, -5, 32) @ torch.randn(2, 32, 128)
    plain = orthogonalise(gradients.double()).float()
    torch.testing.assert_close(orthogonalise(gradients), plain, atol=0.01, rtol=0)


@pytest.mark.parametrize("shape", [(3, 16, 64), (3, 64, 16)])
def test_muon_keeps_a_gradients_directions_and_evens_their_sizes(shape):
    gradients = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 50
    left, _, right = torch.linalg.svd(gradients, full_matrices=False)
    sizes = left.mT @ orthogonalise(gradients) @ right.mT
    torch.testing.assert_close(sizes, torch.eye(16).expand_as(sizes), atol=0.35, rtol=0)


@pytest.mark.parametrize(("device", "way"), [("cpu", "_fused_adam"), ("meta", "_multi_tensor_adam")])
def test_muons_adamw_takes_all_its_weights_at_once(device, way):
    """The meta device stands in for a GPU."""
    model = torch.nn.Linear(4, 4, device=device)
    model.get_output_embeddings = lambda: None
    optimizer = Muon(model, weight_decay=0, bf16=False)
    model.bias.grad = torch.ones_like(model.bias)
    with (
        patch("torch.optim.optimizer._get_foreach_kernels_supported_devices", return_value=["meta"]),
        patch(f"torch.optim.adam.{way}") as taken,
    ):
        optimizer.step()
    assert any(call.args[0] for call in taken.call_args_list)


def test_a_stall_is_announced_once_with_the_step_at_which_the_stage_ends(caplog):
    progress = Progress(steps=801, seconds=400.5, tokens=801_000)
    schedule = Schedule(Settings(learning_rate=1, **WITHOUT_BUDGET), Budget(), progress)
    forecast = Forecast(schedule, likely_tokens=2_400_000)
    with caplog.at_level("INFO", "hf_bantu"):
        for progress.stalled_step in (None, None, 801, 801):
            forecast.on_step_end()
    guess, end = caplog.messages
    assert "about 20 minutes" in guess and "step 1202, in about 3 minutes" in end
    assert schedule.spent(1201) < 1 <= schedule.spent(1202)


def test_a_stage_that_outlasts_its_guess_says_so_each_time_that_its_length_doubles(caplog):
    progress = Progress()
    forecast = Forecast(
        Schedule(Settings(learning_rate=1, **WITHOUT_BUDGET), Budget(), progress), likely_tokens=100_000
    )
    with caplog.at_level("INFO", "hf_bantu"):
        for step in range(1, 400):
            progress.steps, progress.seconds, progress.tokens = step, 6.0 * step, 1000 * step
            forecast.on_step_end()
    guess, first, second = caplog.messages
    assert "about 10 minutes" in guess
    assert "another 10 minutes" in first and "another 20 minutes" in second


def test_a_stage_resumed_past_its_guess_does_not_repeat_that_guess(caplog):
    progress = Progress(steps=300, seconds=1800, tokens=300_000)
    forecast = Forecast(
        Schedule(Settings(learning_rate=1, **WITHOUT_BUDGET), Budget(), progress), likely_tokens=100_000
    )
    with caplog.at_level("INFO", "hf_bantu"):
        forecast.on_step_end()
        forecast.on_step_end()
    (notice,) = caplog.messages
    assert "another 30 minutes" in notice
