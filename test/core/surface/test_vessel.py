import pytest

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from support.files import edited_vehicle


def test_a_vessel_file_is_checked_and_is_not_taken_for_a_vehicle(tmp_path):
    with pytest.raises(InputError, match="turn_rate: missing"):
        load_any_vehicle(edited_vehicle(tmp_path, "port-vessel", turn_rate=None))
    with pytest.raises(InputError, match="port-vessel is a surface vessel"):
        load_vehicle("port-vessel")
