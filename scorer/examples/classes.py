import csv
import json
import random
from pathlib import Path

manifest = json.loads(Path("manifest.json").read_text("utf-8"))
classes = ["anger", "fear", "joy", "relief", "sadness"]
with Path("predictions.csv").open("w", newline="", encoding="utf-8") as file:
    table = csv.writer(file)
    table.writerow(["video", "label"])
    for video in manifest["videos"]:
        table.writerow([video["id"], random.choice(classes)])  # your system's answer goes here
