"""Labels and predictions that are arrays, tensors or data frames instead of files."""

from collections.abc import Mapping, Sequence
from typing import Any

Labels = Mapping[Any, Any]
Threshold = float | Sequence[float] | Mapping[str, float]
