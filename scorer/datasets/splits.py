"""Sorts the files of a split's folder into labels, media and companion files."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from scorer.data.split_names import test_set_named
from scorer.data.truth import Truth
from scorer.datasets.companions import could_lie_beside, folder_kind
from scorer.datasets.decoys import add_decoys, is_decoy_list
from scorer.datasets.media import TWICE, PathIndex
from scorer.names import is_image_file, is_media_file, is_video_file, words
from scorer.problems import Fault, Findings, Refused, listed
from scorer.reading.sources import Selection, walk_folder
from scorer.reading.truth import load_truth, read_truth
from scorer.rules.rules import Rules


class SplitFolder:
    """One split's folder. `shared` are the media files that other splits may use too."""

    def __init__(self, folder: Path, rules: Rules, shared: Iterable[Path] = ()) -> None:
        self.folder, self.rules = folder.absolute(), rules
        files = walk_folder(self.folder)
        self.media = [path for path in files if is_media_file(path.name)]
        self.shared = [path for path in shared if is_media_file(path.name)]
        self.decoy_lists = [path for path in files if is_decoy_list(path)]
        others = [path for path in files if not (is_media_file(path.name) or is_decoy_list(path))]
        self.companions = [path for path in others if folder_kind(self._folders(path))]
        self.companions += self._beside_media(others)
        self.label_files = sorted(set(others) - set(self.companions))

    def read_labels(self, known: Sequence[str] = ()) -> Truth:
        """Reads the label files or, without any, the folders that are named after classes.

        Under `rules.views`, the videos and the `known` ids are searched for views.
        """
        filmed = [path.stem for path in (*self.media, *self.shared) if is_video_file(path.name)]
        try:
            truth = self._read(self.label_files, [*filmed, *known])
        except Refused as refusal:
            if refusal.problems[0].code != "no_labels" or not (labels := self._class_folders()):
                raise
            truth = load_truth(self.rules, labels)
        is_test = bool(test_set_named(self.folder.name))
        return add_decoys(truth, self.decoy_lists, self.media, is_test)

    def ignored(self, truth: Truth | None) -> list[Path]:
        """Lists the files that could have held labels, and did not."""
        return [self.folder.parent / name for name in truth.ignored] if truth else self.label_files

    def ids_of_media(self) -> list[str]:
        """Takes the ids from the videos and the folders of frames, or else from still images."""
        images = [path for path in self.media if is_image_file(path.name)]
        ids = [path.stem for path in self.media if is_video_file(path.name)]
        if self.rules.unit == "frame":
            ids += [p.parent.name for p in images if p.stem.isdecimal() and self._folders(p)]
        elif not ids:
            ids = [path.stem for path in images]
        return list(dict.fromkeys(ids))

    def _read(self, files: Sequence[Path], views: Sequence[str] = ()) -> Truth:
        return read_truth(self.rules, Selection(self.folder, files), None, views)

    def _folders(self, path: Path) -> tuple[str, ...]:
        return path.parts[len(self.folder.parts) : -1]

    def _beside_media(self, others: Sequence[Path]) -> list[Path]:
        """Finds the files that lie beside a video whose labels are in labels.csv or labels/."""
        stems = {path.with_suffix("") for path in self.media}
        beside = [p for p in others if could_lie_beside(p) and p.with_suffix("") in stems]
        tables = [p for p in others if "labels" in map(str.lower, (p.stem, *self._folders(p)))]
        if beside and tables and not set(beside) & set(tables):
            with suppress(Refused):
                index = PathIndex(self._read(tables).manifest.videos)
                return [path for path in beside if self.rules.decoys or index.mentioned(path)]
        return []

    def _class_folders(self) -> dict[str, str]:
        """Gives each clip the class that one of its folders is named after, as in Angry/01.avi."""
        if (self.rules.unit, self.rules.values) != ("video", "class"):
            return {}
        classes = {words(name): name for name in self.rules.classes}
        remedy = f"Put each clip into the folder of one class: {listed(self.rules.classes, 30)}."
        no_class = Fault("unlabelled_video", "A clip is not in exactly one such folder", remedy)
        labels: dict[str, str] = {}
        findings = Findings()
        for path in self.media:
            folders = self._folders(path)
            named = {classes[key] for key in map(words, folders) if key in classes}
            if len(named) != 1:
                findings.add(no_class, None, "/".join([*folders, path.name]))
                continue
            is_frame = is_image_file(path.name) and words(folders[-1]) not in classes
            video = folders[-1] if is_frame and path.stem.isdecimal() else path.stem
            if labels.setdefault(video, label := named.pop()) != label:
                findings.add(TWICE, video, f"in {labels[video]} and in {label}")
        if labels:
            findings.refuse_if_any()
        return labels
