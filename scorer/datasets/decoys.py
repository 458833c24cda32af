"""Finds a test set's decoys: the videos that need a prediction and have no label."""

from collections.abc import Sequence
from pathlib import Path

from scorer.data.truth import Truth
from scorer.datasets.media import PathIndex
from scorer.names import id_in_cell, is_image_file, words
from scorer.problems import Fault
from scorer.reading.header.roles import role_of
from scorer.reading.sheets import read_sheet
from scorer.rules.rules import Rules

_NOT_ALLOWED = Fault(
    "unexpected_decoys",
    "There is a list of decoys",
    "Set decoys = true in the track's rules, and list decoys for test sets only.",
)
_BAD_IDS = Fault("bad_decoys", "The decoys' ids cannot be used", "List one id in each row.")


def is_decoy_list(path: Path) -> bool:
    return path.stem.lower() == "decoys"


def add_decoys(truth: Truth, lists: Sequence[Path], media: Sequence[Path], is_test: bool) -> Truth:
    """Takes the decoys from the lists or, without any, from the media that have no labels."""
    if not (truth.rules.decoys and is_test):
        if lists:
            raise _NOT_ALLOWED.refusal(lists[0].name)
        return truth
    ids = [video for path in lists for video in _listed_in(path, truth.rules)]
    try:
        return truth.with_decoys(ids if lists else _unlabelled(truth.manifest.videos, media))
    except ValueError as error:
        raise _BAD_IDS.refusal(str(error).rstrip(".")) from None


def _listed_in(path: Path, rules: Rules) -> list[str]:
    said = list(map(words, rules.id_columns))

    def columns_in(headings: Sequence[str]) -> list[int]:
        keys = list(map(words, headings))
        if said and set(said) <= set(keys):
            return list(map(keys.index, said))
        return [at for at, name in enumerate(headings) if role_of(name) in ("video", "id")][:1]

    sheet = read_sheet(path, columns_in)
    if columns := columns_in(sheet.headings):
        return ["_".join(id_in_cell(cells[at]) for at in columns) for _, cells in sheet.rows]
    if wide := [line for line, cells in sheet.rows if any(cells[1:])]:
        raise _BAD_IDS.refusal(f"line {wide[0]} has several cells, and no header names the id")
    return [id_in_cell(cells[0]) for _, cells in sheet.rows]


def _unlabelled(labelled: Sequence[str], media: Sequence[Path]) -> list[str]:
    """Names a decoy after its file, or after its folder of numbered images."""
    index = PathIndex(labelled)
    has_crops = any(is_image_file(path.name) and index.exact(path.parent) for path in media)
    ids = []
    for path in media:
        is_crop = has_crops and is_image_file(path.name) and path.stem.isdecimal()
        if not index.exact(named := path.parent if is_crop else path):
            ids.append(named.name if is_crop else named.stem)
    return ids
