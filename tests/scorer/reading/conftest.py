import pytest


def use_parser(monkeypatch, name):
    """Lets only one parser, and the plain one behind it, read even the smallest table."""
    monkeypatch.setattr("scorer.reading.text_tables.POLARS_FROM_BYTES", 0)
    monkeypatch.setattr("scorer.reading.text_tables.uses_polars", lambda _: name == "polars")
    monkeypatch.setattr("scorer.reading.parsers.byte_grid.SHORT_STRETCHES", 1000)
    if name != "byte grid":
        monkeypatch.setattr("scorer.reading.text_tables.read_byte_grid", lambda *_: None)


@pytest.fixture(params=["plain", "byte grid", "polars"])
def every_parser(request, monkeypatch):
    use_parser(monkeypatch, request.param)
