"""Usage: python -m benchmarks [SUITE...]. A suite is a `bench_*` module with a `measure()`.

Its `NEEDS` names the programs that it runs.
"""

import importlib
import pkgutil
import shutil
import sys
from dataclasses import astuple

import benchmarks

modules = pkgutil.iter_modules(benchmarks.__path__)
suites = [module.name[6:] for module in modules if module.name.startswith("bench_")]

if __name__ == "__main__":
    print("| What | fera-portal | Compared with | Ratio | Target |\n|---|---|---|---|---|")
    for suite in sys.argv[1:] or suites:
        module = importlib.import_module(f"benchmarks.bench_{suite}")
        if missing := [name for name in getattr(module, "NEEDS", ()) if not shutil.which(name)]:
            print(f"The suite {suite} is left out. Install {', '.join(missing)}.", file=sys.stderr)
            continue
        for row in module.measure():
            print("| " + " | ".join(astuple(row)) + " |", flush=True)
