import pytest

from radvqa.batch.coverage import slice_ranges, spread


@pytest.mark.parametrize(("count", "chosen"), [(1, [0]), (3, [0, 1, 2]), (320, list(range(10, 320, 20)))])
def test_spread(count, chosen):
    assert spread(count) == chosen


@pytest.mark.parametrize(("count", "repeats"), [(4, 2), (64, 2), (96, 3), (101, 4)])
def test_no_echo_or_phase_goes_unseen(count, repeats):
    chosen = spread(count, repeats)
    assert {index % repeats for index in chosen} == set(range(repeats))
    assert max(chosen) < count


def test_a_range_ends_between_the_slices_judged_and_spans_one_miss():
    seen = [["liver"], [], ["liver", "spleen"], [], [], ["liver"]]
    assert slice_ranges(seen, [5, 15, 25, 35, 45, 55], 60) == "liver 0-29; spleen 20-29; liver 50-59"
    assert slice_ranges([[], []], [0, 1], 2) is None
