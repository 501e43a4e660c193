from auv_bringup.tools.parameter_reference import parameter_page
from support.files import ROOT


def test_the_parameter_reference_is_up_to_date():
    assert (ROOT / "docs/parameters.md").read_text() == parameter_page(), "run: auv parameters > docs/parameters.md"
