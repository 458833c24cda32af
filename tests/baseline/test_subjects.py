import cv2
import numpy as np
from sklearn.metrics import adjusted_rand_score

import scorer
from baseline.proposal import propose
from baseline.subjects.clustering import NO_FACE, guess_subjects
from baseline.workers import ALONE
from tests.baseline.support import BLANK, drawn, fera, write_video


def test_the_proposal_finds_the_same_actors_in_both_tracks(dataset, tmp_path):
    assert fera("subjects", dataset, "--out", tmp_path, "--jobs", 1).exit_code == 0
    true, proposed = [], []
    for track in ("au", "emotion"):
        real, ours = (scorer.load_subjects(f / track / "subjects.csv") for f in (dataset, tmp_path))
        true += [*real.train.values(), *real.test.values()]
        proposed += [*map(ours.train.get, real.train), *map(ours.test.get, real.test)]
    assert adjusted_rand_score(true, proposed) > 0.95
    assert cv2.imread(str(tmp_path / "subjects.png")).shape[0] > 8 * 120


def test_an_existing_table_is_kept(dataset):
    result = fera("subjects", dataset)
    assert (result.exit_code, "exists already" in result.stderr) == (1, True)


def test_real_people_are_told_apart(shared):
    videos = sorted(shared.glob("faces/videos/*"))
    assert [p.subject[-1] for p in propose(videos, ALONE)] == list("12345666")
    portraits = sorted(shared.glob("faces/portraits/*.jpg"))[:40]
    subjects = [proposal.subject for proposal in propose(portraits, ALONE)]
    assert adjusted_rand_score([path.name[:3] for path in portraits], subjects) > 0.9


def test_one_person_is_not_split_where_one_will_do():
    one, other = np.random.default_rng(0).normal(np.eye(200)[:2, None], 0.02, (2, 4, 200)).tolist()
    assert len(set(guess_subjects(one, least=1))) == 1
    assert [name[-1] for name in guess_subjects(one + other, least=1)] == list("11112222")
    alike = np.array(one + other) / 3
    assert [name[-1] for name in guess_subjects(list(alike), least=1)] == list("11112222")


def test_a_given_count_is_used_and_a_faceless_video_is_set_apart(tmp_path):
    clips = [drawn(seed, 5)[0] for seed in range(4)] + [[BLANK]]
    videos = [write_video(tmp_path / f"{n}.avi", frames) for n, frames in enumerate(clips)]
    subjects = [proposal.subject for proposal in propose(videos, ALONE, count=3)]
    assert (len(set(subjects[:4])), subjects[4]) == (3, NO_FACE)
