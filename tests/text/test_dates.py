from datetime import date

import pytest

from evgraph.text.dates import calendar_value, may_be_time, publication_date
from evgraph.text.numbers import number_in

WEDNESDAY = date(2024, 3, 6)


@pytest.mark.parametrize(
    ("words", "ahead", "value"),
    [
        ("Monday", False, "2024-03-04"),
        ("Monday", True, "2024-03-11"),
        ("late on Wednesday night", False, "2024-03-06"),
        ("last Wednesday", None, "2024-02-28"),
        ("next Wednesday", False, "2024-03-13"),
        ("yesterday evening", None, "2024-03-05"),
        ("last night", None, "2024-03-05"),
        ("this morning", None, "2024-03-06"),
        ("Tomorrow", None, "2024-03-07"),
        ("Dec. 11", False, "2023-12-11"),
        ("11th of December", True, "2024-12-11"),
        ("March 1", True, "2024-03-01"),
        ("February 29", False, "2024-02-29"),
        ("February 30", False, None),
        ("June", False, "2023-06"),
        ("June", True, "2024-06"),
        ("last March", None, "2023-03"),
        ("June next year", None, "2025-06"),
        ("last week", None, "2024-02"),
        ("next month", None, "2024-04"),
        ("earlier this year", None, "2024"),
        ("three weeks ago", None, "2024-02"),
        ("two days ago", None, "2024-03-04"),
        ("a year ago", None, "2023"),
        ("9999999 years ago", None, None),
        ("between 2007 and 2009", None, None),
        ("the 82nd minute", None, None),
        ("recently", None, None),
    ],
)
def test_a_time_gets_its_calendar_value(words, ahead, value):
    assert calendar_value(words, WEDNESDAY, ahead=ahead) == value


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("September 2006", "2006-09"),
        ("8 October 2011", "2011-10-08"),
        ("Friday, June 7, 2013", "2013-06-07"),
        ("2020-01-31", "2020-01-31"),
        ("early 1998", "1998"),
        ("June 7", None),
        ("Monday", None),
        ("last year", None),
    ],
)
def test_with_no_date_only_a_whole_time_has_a_value(words, value):
    assert calendar_value(words, None) == value


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Ferry sinks\n\nMarch 6, 2024\n\nA ferry sank.", WEDNESDAY),
        ("Ferry sinks\r\nMAR. 6, 2024, 8:12 PM\r\nA ferry sank.", WEDNESDAY),
        ("Published at ten in the morning on 6 March 2024\nA ferry sank.", WEDNESDAY),
        ("A ferry sank on March 6, 2024.", None),
        ("Lee was born on 6 March 1950 in Perth and died there.", None),
        ("Ferry sinks\n\nMarch 2024", None),
    ],
)
def test_a_date_of_publication_is_not_that_of_an_event(text, day):
    assert publication_date(text) == day


def test_ages_and_bare_numbers_are_not_times():
    assert not any(map(may_be_time, ["41", "aged 95", "age of 12", "16-year-old", "91 years old"]))
    assert all(map(may_be_time, ["1998", "two years ago", "3 a.m.", "Monday"]))


@pytest.mark.parametrize(
    ("phrase", "number"),
    [
        ("twenty-two people", 22),
        ("1,200 homes", 1200),
        ("$4.5 million", 4_500_000),
        ("two hundred and six", 206),
        ("a dozen eggs", 12),
        ("three 16-year-old boys", 3),
        ("16-year-old boy", None),
        ("two men and three women", 2),
    ],
)
def test_a_count_is_read(phrase, number):
    assert number_in(phrase) == number
