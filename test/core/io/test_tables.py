import pytest

from auv_core.errors import InputError
from auv_core.io.tables import number_parser, read_table


def test_rows_keep_their_line_numbers_and_only_data_is_kept():
    text = "A title\na;b\n1;2\n\n# a note;with a separator\na;b\n#3;4\n#short\n"
    table = read_table(text, lambda header: header == ["a", "b"])
    assert list(table.rows) == [(3, ["1", "2"]), (7, ["#3", "4"])]


def test_text_with_no_header_is_no_table():
    assert read_table("1,2\n", lambda header: "a" in header) is None


@pytest.mark.parametrize(("other_cells", "cell"), [([], "1.500"), (["2.25"], "1.500"), (["2,25"], "1,500")])
def test_the_other_cells_settle_which_mark_is_the_decimal_one(other_cells, cell):
    assert number_parser([*other_cells, cell])(cell) == 1.5


@pytest.mark.parametrize(("other_cells", "cell"), [([], "1,500"), (["2,25"], "1.500"), (["2,25", "2.25"], "1.500")])
def test_a_mark_that_may_group_thousands_is_refused(other_cells, cell):
    with pytest.raises(InputError, match="could be a decimal or thousands"):
        number_parser([*other_cells, cell])(cell)
