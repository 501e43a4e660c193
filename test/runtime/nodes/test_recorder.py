import errno
import io
import re
import shutil
import time

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.interfaces import QosDurability, QosReliability
from rosbags.rosbag2 import Reader

from auv_lab.reports.flight_log import read_log
from auv_lab.reports.flight_report import write_report
from auv_runtime.nodes import mcap_writer
from support.composed import transition


def test_a_recording_is_standard_mcap_with_parameters_and_their_changes(composed, tmp_path):
    (tmp_path / "dive.mcap").write_text("an earlier dive")
    rig = composed(
        vehicle="bluerov2-heavy", recording=str(tmp_path / "dive.mcap"), launch_id="<script>alert(1)</script>"
    )
    result = rig.send((4, 0, -4.5))
    rig.session.spin(timeout=0.5)
    rig.change("pid_controller", kp=0.75)
    transition(rig.client, "sac_controller", "deactivate")
    rig.outcome(result)
    rig.wait(1)
    rig.nodes["recorder"].stop()
    assert (tmp_path / "dive.mcap").read_text() == "an earlier dive"

    with (tmp_path / "dive-2.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        last = {channel.topic: (schema.name, decoded) for schema, channel, _, decoded in reader.iter_decoded_messages()}
        assert reader.get_header().profile == "ros2"
    assert last["/odom"][0] == "nav_msgs/msg/Odometry" and abs(last["/odom"][1].pose.pose.position.x - 4) < 0.3
    assert last["/thruster_command"][1].source == "pid" and last["/status"][1].fallbacks == 1

    with Reader(tmp_path / "dive-2.mcap") as bag:
        offered = {connection.topic: connection.ext.offered_qos_profiles[0] for connection in bag.connections}
    latched = {topic for topic, qos in offered.items() if qos.durability is QosDurability.TRANSIENT_LOCAL}
    assert latched == {"/plan", "/reference", "/status", "/pid_controller/status", "/sac_controller/status"}
    assert {qos.reliability for qos in offered.values()} == {QosReliability.RELIABLE}

    write_report(tmp_path / "dive-2.mcap", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for text in ("1.2 \N{RIGHTWARDS ARROW} 0.75", "sac is inactive; pid took over", " Wh", "&lt;script&gt;"):
        assert text in page
    assert "<script" not in page and not re.search(r"(src|href)=.http", page)


def test_a_killed_recorder_loses_at_most_the_last_second(composed, tmp_path):
    rig = composed("pid", recording=str(tmp_path / "a.mcap"), real_time_factor=1.0)
    rig.wait(2.5)
    shutil.copy(tmp_path / "a.mcap", tmp_path / "killed.mcap")  # all that a kill would leave
    with (tmp_path / "killed.mcap").open("ab") as file:
        file.write(b"\x06\xff\xff")  # and the start of a record
    log = read_log(tmp_path / "killed.mcap")
    assert not log.complete and rig.simulator.time - log.table("/odom", lambda _: [])[-1, 0] <= 1.0
    write_report(tmp_path / "killed.mcap", tmp_path / "report.html")
    assert "was cut off" in (tmp_path / "report.html").read_text()


def test_a_full_or_stalled_disk_does_not_stop_the_flight(composed, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            if self.tell() > 2000:
                time.sleep(0.3)
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(mcap_writer, "_create", lambda path: (path, Full()))
    rig = composed(recording=str(tmp_path))
    assert rig.session.spin(lambda: "No space left" in rig.health("recorder").message, timeout=10)
    assert rig.outcome(rig.send((10, 0, -20))).error_code == 0 and rig.supervision.fallbacks == 0
