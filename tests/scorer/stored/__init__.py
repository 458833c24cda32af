"""Made-up labels and predictions as version 1.0 stored them, with all that it said of them."""

import json
import runpy
from pathlib import Path

from tests.support import ROOT

STORED = json.loads((Path(__file__).parent / "version-1.0.json").read_text())
(_path,) = (ROOT / "migrations" / "versions").glob("*_evaluations.py")
MIGRATION = runpy.run_path(str(_path))
RESULTS = {name: MIGRATION["converted_result"](each["result"]) for name, each in STORED.items()}
