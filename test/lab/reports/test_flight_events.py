from types import SimpleNamespace

from auv_lab.reports.flight_events import list_events, parameter_histories


def status(second, armed=True, controller="sac", last_fault="", **newer_fields):
    header = SimpleNamespace(stamp=SimpleNamespace(sec=second, nanosec=0))
    return SimpleNamespace(header=header, armed=armed, controller=controller, last_fault=last_fault, **newer_fields)


def test_a_recording_with_no_fault_count_gives_an_event_for_each_change():
    statuses = [
        status(9, armed=False),
        status(11),
        status(12, controller="pid", last_fault="sac is late"),
        status(13, controller="pid", last_fault="sac is late"),
        status(14, armed=False, controller="pid", last_fault="emergency stop"),
        status(15, controller="pid", last_fault="emergency stop"),
    ]
    assert list_events(statuses, start_time=10) == [
        (1, "armed"),
        (1, "sac is flying"),
        (2, "sac is late"),
        (2, "pid is flying"),
        (4, "disarmed"),
        (4, "emergency stop"),
        (5, "armed"),
        (5, "pid is flying"),
    ]


def test_the_same_fault_twice_is_two_events():
    statuses = [
        status(second, armed=False, last_fault="no odometry", fault_count=count)
        for second, count in enumerate([1, 1, 2, 2])
    ]
    assert list_events(statuses, start_time=0) == [(0, "no odometry"), (2, "no odometry")]


def test_faults_between_two_statuses_are_counted_and_a_restart_of_the_supervisor_is_not_one():
    statuses = [status(1, armed=False, last_fault="no odometry", fault_count=3), status(2, armed=False, fault_count=0)]
    assert list_events(statuses, start_time=0) == [(1, "faults whose text was not recorded: 2"), (1, "no odometry")]


def test_a_parameters_history_leaves_out_repeats():
    def set_kp(value):
        parameter = SimpleNamespace(name="kp", value=SimpleNamespace(type=3, double_value=value))
        return SimpleNamespace(node="/auv/pid_controller", new_parameters=[], changed_parameters=[parameter])

    histories = parameter_histories(set_kp(value) for value in (0.7, 0.7, 0.8, 0.7))
    assert histories == {("pid_controller", "kp"): ["0.7", "0.8", "0.7"]}
