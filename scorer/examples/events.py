import csv
import json
import random
from pathlib import Path

manifest = json.loads(Path("manifest.json").read_text("utf-8"))
classes = ["negative", "positive", "surprise"]
with Path("predictions.csv").open("w", newline="", encoding="utf-8") as file:
    table = csv.writer(file)
    table.writerow(["video", "onset", "offset", "label"])
    for video in manifest["videos"]:
        for onset in (10, 40):  # your system's events go here, any number of them
            table.writerow([video["id"], onset, onset + 14, random.choice(classes)])
