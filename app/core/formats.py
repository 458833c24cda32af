"""Writes times and sizes for people, and tables as CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

ANYWHERE_ON_EARTH = "Etc/GMT+12"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SIGNED_WORD = re.compile(r"[-+][\w.,-]*")
# These start as a formula may, but a spreadsheet only reads them.
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def iso_time(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def readable_time(instant: datetime, zone: str = "UTC") -> str:
    local = instant.astimezone(ZoneInfo(zone))
    clock = f"{local:%H:%M:%S}" if local.second else f"{local:%H:%M}"
    label = "AoE (UTC-12)" if zone == ANYWHERE_ON_EARTH else zone.replace("_", " ")
    return f"{local.day} {local:%b %Y}, {clock} {label}"


def readable_size(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.4g} {unit}" if size >= 1000 else f"{size:.3g} {unit}"
        size /= 1024
    return f"{size:.3g} GiB"


def csv_table(
    header: Sequence[str], rows: Iterable[Iterable[object]], *, is_data: bool = False
) -> bytes:
    """Writes CSV with a byte-order mark, without which Excel misreads names outside ASCII.

    Programs read a table that `is_data`, so there ids such as -iRBcNs9 stay as they are. They
    cannot call anything in a spreadsheet.
    """
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, header))
    writer.writerows([_csv_cell(cell, is_data) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(value: object, is_data: bool = False) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return iso_time(value)
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        harmless = _SIGNED_WORD if is_data else _NEGATIVE_NUMBER
        return value if harmless.fullmatch(value) else "'" + value
    return value
