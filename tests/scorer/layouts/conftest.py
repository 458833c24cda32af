import pytest


@pytest.fixture(params=["line by line", "polars"])
def both_parsers(request, monkeypatch):
    """Runs a test again with Polars reading even the smallest table."""
    if request.param == "polars":
        monkeypatch.setattr("scorer.layouts.reader.LARGE_BYTES", 0)
        monkeypatch.setattr("scorer.layouts.table.FAST_FROM_CHARACTERS", 0)
