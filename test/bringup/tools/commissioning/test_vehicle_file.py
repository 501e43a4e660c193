import json

import pytest
import yaml

from auv_bringup.tools.commissioning.vehicle_file import choose_target, write_wiring
from auv_core.errors import InputError
from auv_core.vehicle.loading import SHIPPED, load_vehicle
from auv_core.vehicle.wiring import Connection, straight_wiring
from support.files import edited_vehicle, write

ORIGINAL = "# Bjørn's vehicle, 20 °C\n" + (SHIPPED / "rexrov2.yaml").read_text()
DATA = yaml.safe_load(ORIGINAL)
MATRIX = {key: value for key, value in DATA.items() if key != "thrusters"}
MATRIX["allocation"] = load_vehicle("rexrov2").allocation.tolist()
WIRING = (Connection(1, invert=True), Connection(0), Connection(2, invert=True), *straight_wiring(6)[3:])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_nothing_but_the_wiring_changes(tmp_path, newline):
    text = ORIGINAL.replace("\n", newline)
    path = write(tmp_path, "v.yaml", text)
    write_wiring(str(path), WIRING, path)
    written = path.read_bytes().decode()
    assert written.replace("channel: 1, ", "").replace("channel: 0, ", "").replace("invert: true, ", "") == text
    assert load_vehicle(path).wiring == WIRING and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "text",
    [
        yaml.safe_dump(DATA),
        yaml.safe_dump(DATA).replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + ORIGINAL.replace("thrusters:", "Thrusters:"),
        json.dumps(DATA, indent=2),
        yaml.safe_dump(MATRIX).rstrip() + "  # the end",
        yaml.safe_dump(MATRIX, explicit_start=True, explicit_end=True),
        yaml.safe_dump(MATRIX | {"wiring": [{} for _ in range(6)]}),
        json.dumps(MATRIX),
    ],
    ids=["block", "utf-16", "capitals", "json", "matrix", "document", "empty entries", "json matrix"],
)
def test_every_style_of_file_takes_a_wiring_and_then_another(tmp_path, text):
    path = write(tmp_path, "v.yaml", text)
    for wiring in (WIRING, WIRING[::-1]):
        write_wiring(str(path), wiring, path)
        assert load_vehicle(path).wiring == wiring


def test_a_copy_in_another_folder_still_finds_the_matrix(tmp_path):
    write(tmp_path, "TAM.yaml", yaml.safe_dump({"tam": MATRIX["allocation"]}))
    source = edited_vehicle(tmp_path, thrusters=None, allocation="TAM.yaml")
    (tmp_path / "other").mkdir()
    write_wiring(str(source), WIRING, tmp_path / "other/v.yaml")
    assert load_vehicle(tmp_path / "other/v.yaml").wiring == WIRING != load_vehicle(source).wiring


def test_a_file_whose_thrusters_share_an_entry_is_left_alone(tmp_path):
    text = yaml.safe_dump(MATRIX | {"wiring": [{"invert": False}] * 6})
    path = write(tmp_path, "v.yaml", text)
    with pytest.raises(InputError, match="is unchanged"):
        write_wiring(str(path), WIRING, path)
    assert path.read_text() == text and list(tmp_path.iterdir()) == [path]


def test_neither_a_shipped_vehicle_nor_another_file_is_overwritten(tmp_path):
    with pytest.raises(InputError, match="needs --out"):
        choose_target("rexrov2", None)
    with pytest.raises(InputError, match="should be a new file"):
        choose_target("rexrov2", write(tmp_path, "taken.yaml", "a: 1"))
