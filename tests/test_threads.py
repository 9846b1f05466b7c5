from itertools import count
from threading import Event

import pytest

from swaymap.threads import in_order


def test_results_keep_their_order_when_a_later_job_ends_first():
    second_done = Event()

    def job(number):
        assert number or second_done.wait(30)
        second_done.set()
        return -number

    assert list(in_order(job, range(9), threads=2)) == [-number for number in range(9)]


def test_a_failure_is_raised_and_few_items_are_taken_beyond_it():
    items = count(-5)
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda number: 1 / number, items, ahead=3, threads=2))
    assert next(items) <= 6
