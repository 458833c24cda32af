"""Small data sets whose clips and labels a test chooses."""

import json

from tests.harness.data import video

EMOTIONS = ("anger", "fear", "joy", "relief", "sadness")


def clip(number):
    return video(frames=number % 5 + 1, shade=20 + number // 5 * 10)


def write_set(folder, splits, slug="lab", track="emotion", classes=EMOTIONS, more=""):
    """`splits` holds each split's ids, with a label or with a label and a clip's bytes."""
    for split, videos in splits.items():
        (place := folder / track / split).mkdir(parents=True)
        for name, given in videos.items():
            label, content = (given, None) if isinstance(given, str) else given
            (place / f"{name}.txt").write_text(label)
            if content:
                (place / f"{name}.avi").write_bytes(content)
    rules = f'preset = "emotion"\nclasses = {json.dumps(classes)}'
    toml = f'slug = "{slug}"\neula = "Terms"\n[tracks.{track}]\n{rules}\n{more}'
    (folder / "challenge.toml").write_text(toml)
    return folder
