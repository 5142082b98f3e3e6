"""The term's rules where they live: what people type, and who is late."""

from datetime import date, datetime

import pytest

from autograder.language import UserError
from autograder.marking.grades import lateness, typed
from autograder.marking.stored.record import Week


@pytest.mark.parametrize("cell", [90, 90.0, "90", " ９０ ", "90分", "90 points", "90/100", "90.00", "90,0", "\u200b90"])
def test_ways_to_type_a_score(cell):
    assert typed.score(cell, 100) == 90


@pytest.mark.parametrize("cell", [-5, "+5", 101, "9/10", "90%", "1,000", "A", "九十", True, "nan", date(2027, 9, 10)])
def test_what_is_no_score(cell):
    with pytest.raises(UserError):
        typed.score(cell, 100)


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *((cell, "2027-03-01 23:59:59.999999") for cell in (date(2027, 3, 1), "2027/3/1", "2027年3月1日", 20270301)),
        *(
            (cell, "2027-03-01 18:00")
            for cell in (datetime(2027, 3, 1, 18), "２０２７.３.１ １８：００", "2027年3月1日18点")
        ),
        ("2027-03-01 24:00", "2027-03-02 00:00"),
        ("2027-03-01T18:00:30+08:00", "2027-03-01 10:00:30Z"),
        ("2027-03-01 18:00 UTC", "2027-03-01 18:00Z"),
    ],
)
def test_ways_to_type_a_date(cell, meant):
    assert typed.moment(cell) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "cell", ["03/04/2027", "3月1日", 46447, "2027-02-30", "2027-03-01 25:00", "2027-03-01 6:00 pm"]
)
def test_what_is_no_clear_date(cell):
    with pytest.raises(UserError):
        typed.moment(cell)


@pytest.mark.parametrize(
    ("flagged", "day", "extension", "late"),
    [
        (False, None, None, False),
        (False, 5, None, False),
        (False, 6, None, True),
        (True, None, None, True),
        (True, 4, None, True),
        (True, None, 8, False),
        (True, 7, 8, False),
        (False, 9, 8, True),
    ],
)
def test_who_is_late_for_the_fifth(flagged, day, extension, late):
    def noon(day):
        return typed.moment(f"2027-03-{day} 12:00Z") if day else None

    timing = lateness.Timing(noon(day), flagged)
    assert lateness.judge(timing, Week("a", "A", 100, noon(5).isoformat()), noon(extension)).late is late
