import pytest

from scoring.wording import count_of, format_number, format_score, listed, plural


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        ("country", "countries"),
        ("day", "days"),
        ("class", "classes"),
        ("match", "matches"),
        ("Person", "People"),
        ("species", "species"),
        ("block of time", "blocks of time"),
        ("taxi ride", "taxi rides"),
        ("rides", "rides"),
    ],
)
def test_a_unit_has_its_english_plural(noun, expected):
    assert plural(noun) == expected


def test_a_count_agrees_with_its_noun():
    counts = [count_of(n, "country") for n in (0, 1, 2100)]
    assert counts == ["0 countries", "1 country", "2,100 countries"]


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (0.0, "0"),
        (1.0, "1"),
        (0.1204, "0.12"),
        (99.96, "100"),
        (-12345.6, "-12,300"),
        (1e-9, "1e-9"),
        (1.5e60, "1.5e60"),
        (1e100, "1e100"),
    ],
)
def test_a_number_has_three_significant_digits(number, expected):
    assert format_number(number) == expected


@pytest.mark.parametrize(
    ("score", "se", "expected"),
    [
        (56.6123, 15.8456, "56.6 ± 15.8"),
        (0.91234567, 0.004, "0.91235 ± 0.00400"),
        (123456.7, 12345.6, "123,500 ± 12,300"),
        (-0.00001, 0.5, "0.000 ± 0.500"),
        (1.23456e-9, 2.3456e-10, "1.235e-9 ± 2.35e-10"),
        (4.7619e58, 4.7619e58, "4.76e58 ± 4.76e58"),
        (1.0, 0.0, "1 ± 0"),
    ],
)
def test_a_score_is_shown_to_the_third_digit_of_its_standard_error(score, se, expected):
    assert format_score(score, se) == expected


def test_a_long_list_is_cut_only_where_that_saves_something():
    assert listed([*"123456"], "or") == "1, 2, 3, 4, 5 or 6"
    assert listed([*"1234567"], "or") == "1, 2, 3, 4, 5 or 2 more"
    assert listed([*"12345"], total=6) == "1, 2, 3, 4, 5 and 1 more"
