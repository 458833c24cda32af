"""Decides when Polars reads and writes text, in place of plain Python."""

import sys
import warnings
from functools import cache
from importlib import import_module

# Importing Polars takes about as long as plain Python does for this much text.
BYTES_WORTH_IMPORTING = 3 * 2**20
_plain_bytes = 0


def uses_polars(size: int) -> bool:
    """Says whether to use Polars. It is imported once enough text has been seen to pay for that."""
    global _plain_bytes
    _plain_bytes += size
    return (_plain_bytes > BYTES_WORTH_IMPORTING or "polars" in sys.modules) and _is_usable()


@cache
def _is_usable() -> bool:
    # On a processor without AVX2, Polars gives this warning and then ends the whole process.
    warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
    try:
        import_module("polars")
    except RuntimeWarning:
        return False
    return True
