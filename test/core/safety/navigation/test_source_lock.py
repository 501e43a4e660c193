"""Two sources of odometry, told apart by the publisher's id, or by sequence numbers alone as on Jazzy."""

from collections import Counter

import pytest

from auv_core.safety.navigation.source_lock import Sender, SourceLock


class Topic:
    def __init__(self, has_gid):
        self.lock, self.now, self.sent, self._has_gid = SourceLock(), 0.0, Counter(), has_gid

    def run(self, seconds, names, armed=True):
        """Each letter of `names` publishes once in every 0.1 s. Returns how many of each were accepted."""
        accepted = Counter()
        for name in names * round(10 * seconds):
            self.now += 0.1 / len(names)
            self.sent[name] += 1
            sender = Sender(name.encode() if self._has_gid else None, self.sent[name])
            accepted[name] += self.lock.accepts(sender, self.now, armed)
        return +accepted


@pytest.fixture(params=[True, False], ids=["by gid", "by sequence number"])
def topic(request):
    topic = Topic(has_gid=request.param)
    assert topic.run(20, "a", armed=False) == {"a": 200}
    return topic


@pytest.mark.parametrize("head_start", [0, 5000])
def test_the_first_source_loses_no_message_while_a_second_starts_and_stops(topic, head_start):
    topic.sent["b"] = head_start
    assert topic.run(5, "bab") == {"a": 50} and topic.lock.has_two(topic.now)
    assert topic.run(2, "a") == {"a": 20} and not topic.lock.has_two(topic.now)


def test_the_second_source_takes_over_only_once_disarmed(topic):
    topic.run(2, "ab")
    assert not topic.run(60, "b")
    topic.now += 60
    assert not topic.run(5, "b")
    assert topic.run(1, "b", armed=False) == {"b": 10} and not topic.lock.has_two(topic.now)


def test_the_first_source_is_taken_back_after_a_gap(topic):
    topic.run(2, "ab")
    topic.run(5, "b")
    assert topic.run(1, "ba") == {"a": 10}


def test_a_restarted_source_is_taken_in_flight_also_beside_a_second(topic):
    topic.now += 1.1
    assert topic.run(10, "b") == {"b": 100} and not topic.lock.has_two(topic.now)
    topic.run(2, "bc")
    topic.run(2, "c")
    assert topic.run(1, "cd") == {"d": 10}


def test_lost_messages_are_no_second_source(topic):
    for lost in (1, 8, 100):
        topic.sent["a"] += lost
        topic.now += lost / 200
        assert topic.run(0.1, "a") == {"a": 1}


def test_a_node_that_starts_beside_two_takes_neither_until_one_is_left(topic):
    topic.lock = SourceLock()
    topic.run(0.1, "ba")
    assert not topic.run(5, "ba") and topic.lock.has_two(topic.now)
    assert topic.run(5, "a", armed=False)["a"] >= 40


def test_when_sequence_numbers_cross_neither_source_is_trusted():
    topic = Topic(has_gid=False)
    topic.run(5, "a")
    assert topic.run(4.5, "abb") == {"a": 45}
    topic.run(1, "abb")
    assert not topic.run(10, "abb")


def test_with_a_middleware_that_names_no_sender_everything_passes():
    lock = SourceLock()
    assert all(lock.accepts(Sender(), now, armed=True) for now in range(5))
