"""Finds or makes the track that a sheet is for, and writes its challenge.toml."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import scorer
from app.core.errors import Invalid
from app.core.tables import Json
from app.core.text import slug_of
from app.preparing.labels import NUMBER, as_number, close_class, misfits
from app.preparing.sheets import USUAL_LABELS, ClipSheet, read_clip_sheet

_CHALLENGE_TOML = """\
slug = "{slug}"
name = "{name}"
# eula = "The licence that participants sign."

{track}
# Without a phase, the challenge opens at once and has no deadline.
# [[phases]]
# slug = "challenge"
# name = "Challenge"
# time_zone = "UTC"
# opens_at = 2030-04-01T09:00:00
# closes_at = 2030-05-31T23:59:59
"""


@dataclass(frozen=True)
class SheetTrack:
    slug: str
    rules: scorer.Rules
    # Its [tracks.NAME] table, or nothing if the challenge has the track already.
    toml: str = ""
    has_data: bool = False


def given_track(source: str) -> SheetTrack:
    """Makes the track for a preset's name or a file of rules."""
    if source in scorer.presets():
        return _with_table(source, {"preset": source})
    try:
        rules = scorer.as_rules(source)
    except ValueError as error:
        raise Invalid(str(error)) from None
    slug = slug_of(rules.title) or slug_of(Path(source).stem) or "label"
    return _with_table(slug, {"track": rules.track} | rules.keys_and_values())


def read_for_track(
    path: Path, label: str, chosen: SheetTrack | None, existing: Sequence[SheetTrack]
) -> tuple[SheetTrack, ClipSheet]:
    """Reads the sheet for the chosen track, or else for the one that it fits, or for a new one.

    The rules of an existing track are kept, unless they are a preset's that the labels do not fit.
    """
    if chosen:
        if chosen.rules.unit != "video":
            raise Invalid(f"The track {chosen.slug} needs a label for each frame, not each clip.")
        if chosen.rules.has_events:
            raise Invalid(
                f"The track {chosen.slug} needs events, not one label for each clip."
                " Upload its table of events with the videos as a data set."
            )
        sheet = read_clip_sheet(path, chosen.rules, label)
        _require_fit(chosen, sheet)
        return chosen, sheet
    described = []
    for track in filter(_describes_its_files, existing):
        with suppress(Invalid, scorer.Refused):
            described.append(read_for_track(path, label, track, ()))
    if len(described) == 1:
        return described[0]
    if described:
        slugs = scorer.listed([track.slug for track, _ in described])
        raise Invalid(f"The sheet fits several tracks: {slugs}. Choose one.", "track")
    sheet = read_clip_sheet(path, label=label)
    return _track_by_heading(sheet, existing), sheet


def _describes_its_files(track: SheetTrack) -> bool:
    rules = track.rules
    keys = rules.id_columns, rules.label_column, rules.file_columns, rules.numbered_from
    return any(keys) or rules.decoys or rules.width > 1


def _track_by_heading(sheet: ClipSheet, existing: Sequence[SheetTrack]) -> SheetTrack:
    slugs = [slug_of(sheet.heading) or "label"]
    if sheet.heading in USUAL_LABELS:
        slugs.append("emotion")
    named = [track for slug in slugs for track in existing if track.slug == slug][:1]
    # Any range could hold the ratings, so there the target's name has to agree too.
    waiting = [
        track
        for track in existing
        if not track.has_data and all(slug_of(name) in slugs for name in track.rules.targets)
    ]
    for candidates in (named, waiting):
        # Numbers would fit the classes of any track.
        fitting = [t for t in candidates if not misfits(t.rules, sheet.rows, by_number=False)]
        if len(fitting) == 1:
            return fitting[0]
    if named and not _is_untouched_preset(named[0]):
        _require_fit(named[0], sheet)
        return named[0]
    return new_track(sheet.heading, {row.labels[0] for row in sheet.rows})


def _require_fit(track: SheetTrack, sheet: ClipSheet) -> None:
    if wrong := misfits(track.rules, sheet.rows):
        classes = () if track.rules.targets else track.rules.classes
        wrong = [
            f"{label} (perhaps {close})" if (close := close_class(label, classes)) else label
            for label in wrong
        ]
        raise Invalid(
            f"The rules of the track {track.slug} do not allow {scorer.listed(wrong)} as a clip's "
            "label. Correct the sheet, or change the rules."
        )


def _is_untouched_preset(track: SheetTrack) -> bool:
    preset = scorer.presets().get(track.slug)
    return preset is not None and preset.to_dict() == track.rules.to_dict()


def new_track(heading: str, labels: Collection[str]) -> SheetTrack:
    """Takes words for classes, and numbers for ratings."""
    keys = _keys_for(heading, sorted(labels))
    try:
        return _with_table(keys.get("preset") or slug_of(heading) or "label", keys)
    except ValueError as error:
        raise Invalid(f"The sheet's column {heading} cannot be the label: {error}") from None


def _with_table(slug: str, keys: Json) -> SheetTrack:
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    return SheetTrack(slug, scorer.rules_from_dict(keys), f"[tracks.{slug}]\n{''.join(lines)}")


def _keys_for(heading: str, labels: list[str]) -> Json:
    own: Json = {"name": heading.capitalize(), "unit": "video"}
    numbers = list(filter(NUMBER.fullmatch, labels))
    if len(numbers) > len(labels) / 2 and numbers != labels:
        others = scorer.listed([label for label in labels if label not in numbers])
        raise Invalid(f"The column {heading} holds numbers, but also {others}. Correct those rows.")
    if numbers != labels:
        if heading in USUAL_LABELS:
            return {"preset": "emotion", "classes": labels, "outside_data": ""}
        return own | {"values": "class", "classes": labels, "metric": "recall"}
    if heading in USUAL_LABELS and all(map(str.isdigit, labels)):
        raise Invalid(
            f"The column {heading} holds whole numbers. If they are classes, name them, or choose "
            "a track that does. If they are ratings, name the column after what is rated.",
            "track",
        )
    ratings = list(map(as_number, labels))
    target, ends = heading.replace(" ", "_"), [min(ratings), max(ratings)]
    return own | {"values": "real", "targets": [target], "range": ends, "metric": "mse"}


def challenge_toml(folder_name: str, track: SheetTrack) -> str:
    """Writes the file for a challenge that is named after its data set's folder."""
    slug = slug_of(folder_name) or "challenge"
    name = slug.replace("-", " ").capitalize()
    return _CHALLENGE_TOML.format(slug=slug, name=name, track=track.toml)
