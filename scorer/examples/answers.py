import json
from pathlib import Path

manifest = json.loads(Path("manifest.json").read_text("utf-8"))
names = ["answer"]
with Path("predictions.jsonl").open("w", encoding="utf-8") as file:
    for video in manifest["videos"]:
        output = f"An answer for {video['id']}"  # your system's output goes here
        file.write(json.dumps({"video": video["id"], names[0]: output}) + "\n")
