"""The demo's two challenges, and the files that it offers to upload."""

import re
from contextlib import closing

from app.demo.build import build_demo
from tests.harness.portal import Portal


def test_each_track_has_a_ranking_and_samples_that_score(tmp_path):
    site, welcome = build_demo(tmp_path, "http://127.0.0.1:8000")
    site.engine.dispose()
    challenges = {"fera2011": ("au", "emotion"), "wild": ("expression", "intensity", "pain", "va")}
    with closing(Portal(tmp_path, now=None)) as portal:
        person = portal.person("visitor")
        for slug, tracks in challenges.items():
            assert re.search("made up labels.* no .*videos", person.text(f"/c/{slug}"))
            for track in tracks:
                assert len(person.ranking(track, slug=slug)) >= 4
                names = (f"{track}-{name}.zip" for name in ("faulty", "first", "second"))
                files = [(tmp_path / "samples" / name).read_bytes() for name in names]
                statuses = [person.submit(file, track, slug=slug).status_code for file in files]
                assert statuses == [422, 201, 201]
        assert "not hosted" in person.text("/c/fera2011/dashboard")
    assert "researcher@example.org" in welcome
