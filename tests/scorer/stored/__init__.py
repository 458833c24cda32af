"""Made-up labels and predictions as version 1.0 stored them, with all that it said of them."""

import json
from pathlib import Path

STORED = json.loads((Path(__file__).parent / "version-1.0.json").read_text())
