from threading import Event

import pytest

from swaymap.sampler.team import Team

PATIENCE = 20  # seconds, after which a job gives up and the test fails


def test_shared_work_does_not_wait_for_a_helper_that_is_busy():
    team, is_busy, is_done = Team(2), Event(), Event()

    def shared():
        assert is_busy.wait(PATIENCE)
        firsts = team.run(lambda first, _: first, [(0, 1), (1, 2), (2, 3)])
        is_done.set()
        return firsts

    def busy():
        is_busy.set()
        return is_done.wait(PATIENCE)

    assert team.together(shared, busy) == [[0, 1, 2], True]


@pytest.mark.parametrize("order", [1, -1])
def test_an_error_comes_out_only_after_the_other_job_has_ended(order):
    has_begun, has_failed, ended = Event(), Event(), []

    def failing():
        assert has_begun.wait(PATIENCE)
        has_failed.set()
        raise KeyError

    def slow():
        has_begun.set()
        assert has_failed.wait(PATIENCE)
        Event().wait(0.05)
        ended.append(True)

    with pytest.raises(KeyError):
        Team(2).together(*[failing, slow][::order])
    assert ended
