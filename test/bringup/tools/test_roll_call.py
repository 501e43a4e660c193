from auv_bringup.tools.roll_call import call_the_roll


def hold_back(client, node, is_held):
    """Its diagnostics do not reach this client, as when discovery is slow."""

    class Late(dict):
        def __setitem__(self, name, diagnostic):
            if name != node or not is_held():
                super().__setitem__(name, diagnostic)

    client.diagnostics = Late()


def test_a_node_that_the_supervisor_hears_is_waited_for_and_named_if_it_never_answers(composed, tmp_path):
    stack = composed("pid", arm=False, real_time_factor=1.0, recording=str(tmp_path))
    client = stack.client
    assert stack.session.spin(lambda: client.status and "recorder" in client.status.nodes, 10)
    hold_back(client, "recorder", lambda: True)
    assert call_the_roll(client, timeout=1.5) == ["recorder"]

    released_at = stack.simulator.time + 2.5
    hold_back(client, "recorder", lambda: stack.simulator.time < released_at)
    assert call_the_roll(client) == []
    assert set(client.diagnostics) == set(stack.nodes)
