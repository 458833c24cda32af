import json
import random
import zipfile
from pathlib import Path


def as_text(rows: list[list[float]]) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


manifest = json.loads(Path("manifest.json").read_text("utf-8"))
columns = 50
with zipfile.ZipFile("au.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for video in manifest["videos"]:
        # Your system's output goes here: one row per frame, and AU k in column k (index k - 1).
        output = [[random.random() for _ in range(columns)] for _ in range(video["frames"])]
        labels = as_text([[int(value > 0.5) for value in row] for row in output])
        archive.writestr(f"{video['id']}-au.dat", labels)
        archive.writestr(f"{video['id']}-au-scores.dat", as_text(output))  # optional, for 2AFC
