"""A challenge with a track of every kind: each sort of values, by frame and by video."""

TRACKS = {
    "aus": {"preset": "abaw-au"},
    "expr": {"preset": "abaw-expr"},
    "va": {"preset": "abaw-va"},
    "intensity": {"preset": "fera2015-intensity", "breakdowns": ["view"]},
    "clips": {"preset": "emotiw"},
    "sum": {"preset": "abaw-mtl"},
    "spotting": {"preset": "megc-spotting"},
    "strs": {"preset": "megc-strs"},
    "tags": {"unit": "video", "values": "binary", "targets": ["name", "mean"], "metric": "f1"},
    "pain": {
        "name": "Pain",
        "unit": "video",
        "values": "real",
        "targets": ["pain"],
        "range": [0, 10],
        "metric": "mse",
        "missing": -1,
    },
}
