from datetime import UTC, datetime, timedelta

import pytest

from plyground_common.errors import SpecError
from plyground_common.times import parse_time, written_time


@pytest.mark.parametrize(
    "text",
    [
        "2027-07-01 17:00 Europe/London",
        " 2027-07-01  12:00:00 america/new_york ",
        "2027-07-01T18:00+02:00",
        "2027-07-01 18:00 +02:00",
        "2027-07-01T16:00Z",
        "2027-07-01 16:00 UTC",
    ],
)
def test_a_time_is_read_in_its_zone_and_written_so_that_it_reads_back(text):
    moment = parse_time(text)
    assert moment - datetime(2027, 7, 1, 16, tzinfo=UTC) == timedelta()
    assert parse_time(written_time(moment)).timestamp() == moment.timestamp()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2027-07-01 17:00", "needs one time zone"),
        ("2027-07-01 17:00+01:00 Europe/London", "needs one time zone"),
        ("2027-07-01 Europe/London", "Write a date, a time and a zone"),
        ("2027-07-01+01:00", "a time"),
        ("01/07/2027 17:00 UTC", "Write a date"),
        ("0001-01-01 00:00+05:00", "Write a date"),
        ("", "Write a date"),
        ("2027-07-01 17:00 EST", "not a time zone like America/New_York"),
        ("2027-07-01 17:00 Etc/GMT+5", "not a time zone"),
        ("2027-10-31 01:30 Europe/London", "The clocks change"),
        ("2027-03-28 01:30 Europe/London", "The clocks change"),
    ],
)
def test_a_time_that_could_be_misread_is_refused(text, words):
    with pytest.raises(SpecError, match=words):
        parse_time(text)
