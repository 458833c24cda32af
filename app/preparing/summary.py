"""What an organiser is told of a split that was prepared."""

from collections.abc import Mapping, Sequence

import scorer
from app.preparing.clips import Clip
from app.preparing.labels import close_class
from app.preparing.splitting import Bound
from scorer import counted, listed

Splits = Mapping[str, Sequence[Clip]]
_ALL = "All videos"


def counts_of(rules: scorer.Rules, splits: Splits) -> dict[str, dict[str, int]]:
    """Counts each class's clips for each column, such as "Test, unseen"."""
    unseen = _unseen(splits)
    columns = {
        "Train": splits["train"],
        "Test, seen": [clip for clip in splits["test"] if clip.subject not in unseen],
        "Test, unseen": [clip for clip in splits["test"] if clip.subject in unseen],
    }
    if not splits["test"][0].subject:
        columns = {"Train": splits["train"], "Test": splits["test"]}
    columns["Total"] = [*splits["train"], *splits["test"]]
    classes = () if rules.targets else rules.classes
    return {
        title: {name: sum(clip.label == name for clip in clips) for name in classes}
        | {_ALL: len(clips)}
        for title, clips in columns.items()
    }


def notes_on(
    rules: scorer.Rules, splits: Splits, bound: Bound, left_out: Sequence[str], decoys: int
) -> list[str]:
    notes = []
    if unseen := _unseen(splits):
        notes.append(f"In the test set only: subject {listed(unseen, 30)}.")
    if decoys:
        notes.append(
            f"The test set also has {counted(decoys, 'decoy')}, from rows without a label."
        )
    if rules.range:
        low, high = rules.range
        metric = rules.ranked_by.title
        notes.append(f"The labels are read as ratings from {low} to {high}, ranked by {metric}.")
    seen = {clip.subject for clip in splits["train"]}
    if seen == {""}:
        notes.append("The sheet names no subjects, so one person may be in both splits.")
    elif untested := sorted(seen - {clip.subject for clip in splits["test"]}):
        notes.append(
            f"In the training set only: subject {listed(untested, 30)}. They have too few clips "
            "of each label to test some without the rest giving those away."
        )
    if bound.public:
        clips = counted(len(bound.public), "clip")
        notes.append(
            f"Kept out of the test set, as participants have or will get their labels: {clips}."
        )
    if bound.hidden:
        clips = counted(len(bound.hidden), "clip")
        notes.append(f"Kept out of the training set, as another test set has them: {clips}.")
    if left_out:
        notes.append(f"Left out, as they hold test labels or old names: {listed(left_out)}.")
    counts = counts_of(rules, splits)
    train, total = counts["Train"], counts["Total"]
    if lone := [name for name in total if total[name] and train[name] in (0, total[name])]:
        notes.append(f"Only one of the two splits has {listed(lone)}. {_advice(lone, total)}")
    return notes


def _advice(lone: Sequence[str], counts: Mapping[str, int]) -> str:
    """Asks about each class that resembles a more common one, and suggests another split."""
    questions = []
    for name in lone:
        commoner = [other for other in counts if other != _ALL and counts[other] > counts[name]]
        if close := close_class(name, commoner):
            questions.append(f"Is {name} a misspelling of {close}?")
    if not questions:
        return "Try another seed."
    return f"{' '.join(questions)} If so, correct the sheet. If not, try another seed."


def _unseen(splits: Splits) -> list[str]:
    tested, trained = ({clip.subject for clip in splits[name]} for name in ("test", "train"))
    return sorted(tested - trained)
