import csv
import json
import random
from pathlib import Path

manifest = json.loads(Path("manifest.json").read_text("utf-8"))
names = ["label"]
choices = [["anger", "fear", "joy", "relief", "sadness"]]
with Path("predictions.csv").open("w", newline="", encoding="utf-8") as file:
    table = csv.writer(file)
    table.writerow(["video", *names])
    for video in manifest["videos"]:
        output = [random.choice(own) for own in choices]  # your system's output goes here
        table.writerow([video["id"], *output])
