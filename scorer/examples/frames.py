import csv
import json
import random
from pathlib import Path

manifest = json.loads(Path("manifest.json").read_text("utf-8"))
names = ["valence", "arousal"]
choices = [["-1", "1"], ["-1", "1"]]
with Path("predictions.csv").open("w", newline="", encoding="utf-8") as file:
    table = csv.writer(file)
    table.writerow(["video", "frame", *names])
    for video in manifest["videos"]:
        # Frames count from 1, unless the manifest lists the stretches that are asked for.
        for first, last in video.get("numbers", [[1, video["frames"]]]):
            for frame in range(first, last + 1):
                output = [random.choice(own) for own in choices]  # your system's output
                table.writerow([video["id"], frame, *output])
