"""A definition's times, on a course's clocks."""

from datetime import UTC, datetime, time, timedelta, tzinfo


def in_zone(moment: datetime | None, zone: tzinfo | None) -> datetime | None:
    """A time without an offset, as the clocks of `zone` show it. Any other is left as it is."""
    if moment is None or moment.tzinfo or zone is None:
        return moment
    if moment.time() != time.max:
        return moment.replace(tzinfo=zone)
    # A day ends where the next starts: clocks can show its last hour twice, or skip it.
    instant = timedelta(microseconds=1)
    return ((moment + instant).replace(tzinfo=zone).astimezone(UTC) - instant).astimezone(zone)
