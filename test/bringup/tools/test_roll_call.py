from auv_bringup.tools.roll_call import call_the_roll


def test_a_node_that_the_supervisor_hears_is_waited_for_and_named_if_it_never_answers(composed, tmp_path):
    stack = composed("pid", arm=False, real_time_factor=1.0, recording=str(tmp_path))
    client, is_held_back = stack.client, True

    class SlowDiscovery(dict):
        def __setitem__(self, name, diagnostic):
            if name != "recorder" or not is_held_back:
                super().__setitem__(name, diagnostic)

    client.diagnostics = SlowDiscovery()
    client.listen_to_diagnostics()
    assert stack.session.spin(lambda: len(client.diagnostics) == len(stack.nodes) - 1, 10)
    assert stack.session.spin(lambda: client.status and "recorder" in client.status.nodes, 10)
    assert call_the_roll(client, timeout=1.0) == ["recorder"]

    is_held_back = False
    assert call_the_roll(client) == []
    assert set(client.diagnostics) == set(stack.nodes)
