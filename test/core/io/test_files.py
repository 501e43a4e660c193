import pytest

from auv_core.errors import InputError
from auv_core.io import files
from auv_core.io.documents import parse_yaml
from support.files import write


class Example(files.StrictModel):
    values: list[float]


def test_yaml_numbers_are_read_as_people_mean_them():
    assert files.validate(Example, parse_yaml("Values: [1e3, 010]")).values == [1000, 10]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"valuse": [1]}, "^valuse: unknown key; values: missing$"),
        ({}, "^values: missing$"),
        ({"values": [1, "two"]}, r"^values, entry 2: .* \(got 'two'\)$"),
        ([], "^should be a mapping of keys to values$"),
    ],
)
def test_an_error_names_the_place_and_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        files.validate(Example, data)


def test_a_merge_key_fills_in_what_a_mapping_does_not_give():
    assert parse_yaml("- &a {x: 1, y: 2}\n- {y: 3, <<: *a}")[1] == {"x": "1", "y": "3"}


def test_a_name_is_a_shipped_file_or_a_path(tmp_path):
    path = write(tmp_path, "shipped.yaml", "values: [1]")
    assert files.named_file("shipped", tmp_path, ".yaml") == files.named_file(path, tmp_path, ".yaml") == path
    with pytest.raises(InputError, match="other: no such file, and not one of shipped"):
        files.named_file("other", tmp_path, ".yaml")
