"""Usage: python -m benchmarks [SUITE...]. A suite is a `bench_*` module with a `measure()`."""

import importlib
import pkgutil
import sys
from dataclasses import astuple

import benchmarks

modules = pkgutil.iter_modules(benchmarks.__path__)
suites = [module.name[6:] for module in modules if module.name.startswith("bench_")]

if __name__ == "__main__":
    print("| What | fera-portal | Compared with | Ratio | Target |\n|---|---|---|---|---|")
    for suite in sys.argv[1:] or suites:
        for row in importlib.import_module(f"benchmarks.bench_{suite}").measure():
            print("| " + " | ".join(astuple(row)) + " |", flush=True)
