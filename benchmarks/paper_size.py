"""Time and peak memory of whole runs at the size of GEMEP-FERA. It takes several minutes.

Usage: python -m benchmarks.paper_size DATASET [lbp|cert]...
A DATASET that does not exist is drawn first. Every run starts with an empty cache.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

FERA = [str(Path(sys.executable).parent / "fera"), "baseline"]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(dataset: Path, method: str) -> str:
    """The CERT run includes the LBP baseline, which its report shows beside it."""
    with TemporaryDirectory() as out:
        start, cpu_before, peak = time.perf_counter(), cpu_seconds(), 0
        options = ["--out", out, "--method", method, "--jobs", "2"]
        run = psutil.Popen([*FERA, "run", str(dataset), *options], stdout=sys.stderr)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.1)
        wall, cpu = time.perf_counter() - start, cpu_seconds() - cpu_before
        tracks = json.loads((Path(out) / "tables.json").read_text())["tracks"].values()
        frames = sum(track[split]["frames"] for track in tracks for split in ("train", "test"))
        cache = sum(path.stat().st_size for path in (Path(out) / "cache").iterdir())
    cells = (method, f"{frames:,}", f"{wall:.0f} s", f"{cpu:.0f} s", f"{peak / 1e9:.2f} GB")
    return f"| {' | '.join(cells)} | {cache / 1e9:.2f} GB |"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not folder.exists():
        subprocess.run(
            [*FERA, "synth", str(folder), "--size", "paper"], check=True, stdout=sys.stderr
        )
    print("| Method | Frames | Time | CPU time | Peak memory, all processes | Cache |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[2:] or ("lbp", "cert"):
        print(measure(folder, name), flush=True)
