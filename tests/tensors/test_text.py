import pytest

from ascend_gui.tensors.text import number_in_width, short_number


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [
        (3.0, 4, "3"),
        (0.5, 4, "0.5"),
        (-0.00712, 4, "-7e-3"),
        (255.6, 4, "~256"),
        (123456, 4.5, "1.2e5"),
        (2**63 - 1, 19, "9223372036854775807"),
        (-128, 2, "…"),
        (float("nan"), 3, "NaN"),
        (float("-inf"), 4, "-Inf"),
        (1 + 2j, 4, "1+2j"),
    ],
)
def test_numbers_are_cut_to_their_cells(value, room, text):
    assert number_in_width(value, room) == text


@pytest.mark.parametrize(("value", "text"), [(-123456.0, "−123456"), (5.96046e-08, "5.96e−8"), (1e20, "1e20")])
def test_numbers_in_sentences_have_a_true_minus(value, text):
    assert short_number(value) == text
