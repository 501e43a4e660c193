"""Recordings whose bytes have been damaged."""

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_lab.reports.flight_log import read_log
from auv_runtime.nodes import mcap_writer
from auv_runtime.ros.qos import RELIABLE

CHUNKS, PER_CHUNK = 40, 10


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """The bytes of one with a chunk for each ten messages. Message i has x = i."""

    class Flushing(mcap_writer.Writer):
        def add_message(self, channel, nanoseconds, *rest):
            super().add_message(channel, nanoseconds, *rest)
            if nanoseconds % PER_CHUNK == PER_CHUNK - 1:
                self.flush()

    path, rng = tmp_path_factory.mktemp("recording") / "a.mcap", np.random.default_rng(0)
    metadata = {"format": "1", "vehicle": load_vehicle("rexrov2").snapshot().model_dump_json()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mcap_writer, "Writer", Flushing)
        writer = mcap_writer.McapWriter(path, {"/odom": mcap_writer.Channel(Odometry, RELIABLE)}, metadata)
        for index in range(CHUNKS * PER_CHUNK):
            odometry = Odometry()
            odometry.pose.pose.position.x, odometry.pose.covariance[:8] = float(index), rng.random(8)
            writer.add("/odom", index, serialize_message(odometry))
        writer.close()
    return path.read_bytes()


def read(tmp_path, data):
    (tmp_path / "a.mcap").write_bytes(data)
    log = read_log(tmp_path / "a.mcap")
    return log, log.table("/odom", lambda odometry: [odometry.pose.pose.position.x])[:, 1]


def test_an_intact_one_reads_whole(recording, tmp_path):
    log, x = read(tmp_path, recording)
    assert log.complete and not log.damaged_bytes and x.tolist() == list(range(CHUNKS * PER_CHUNK))


@pytest.mark.parametrize("fill", [lambda rng: bytes(512), lambda rng: rng.bytes(512)], ids=["zeros", "noise"])
def test_a_bad_sector_anywhere_costs_at_most_the_two_chunks_that_it_touches(recording, tmp_path, fill):
    rng = np.random.default_rng(1)
    for start in range(0, len(recording) - 512, 997):
        log, x = read(tmp_path, recording[:start] + fill(rng) + recording[start + 512 :])
        assert (
            len(x) >= (CHUNKS - 2) * PER_CHUNK and np.all(np.diff(x) > 0) and set(x) <= set(range(CHUNKS * PER_CHUNK))
        )
        assert log.vehicle.mass == load_vehicle("rexrov2").mass
        assert log.damaged_bytes or len(x) == CHUNKS * PER_CHUNK


def test_a_changed_digit_in_the_vehicle_is_never_believed(recording, tmp_path):
    assert recording.count(b'"mass":1862') == 2
    log, _ = read(tmp_path, recording.replace(b'"mass":1862', b'"mass":1362', 1))
    assert round(log.vehicle.mass) == 1863
    with pytest.raises(InputError, match="its vehicle's description is damaged"):
        read(tmp_path, recording.replace(b'"mass":1862', b'"mass":1362'))
