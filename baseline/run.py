"""`fera baseline run`: from a data set to zips, models and a report."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from baseline.data.dataset import HiddenLabels, Track, find_tracks, load_track, require_tracks
from baseline.data.preparation import Preparation
from baseline.errors import BaselineError
from baseline.methods.interface import Method, RunContext
from baseline.methods.registry import METHODS
from baseline.report.results import Outcomes, results_of, zip_name
from baseline.report.writing import write_report
from baseline.saved import SavedModel, SavedModels
from baseline.settings import Options
from baseline.tools.coverage import tracks_served, with_test_ids
from baseline.workers import ALONE, Workers, one_thread


@dataclass(frozen=True)
class Run:
    results: dict[str, Any]  # As in tables.json.
    files: list[Path]


def run(root: Path, out: Path, options: Options, workers: Workers = ALONE) -> Run:
    tracks, hidden = _load(root, options)
    method = _choose_method(tracks, options)
    out.mkdir(parents=True, exist_ok=True)
    preparation = Preparation(options.cache or out / "cache", options.folds, workers)
    scored = frozenset(name for name, labels in hidden.items() if labels)
    context = RunContext(options, workers, preparation, scored, partial(_training_track, root))
    submitted = {track.name: _submitting_method(method, track, options) for track in tracks}
    with one_thread():
        outcomes, notes = _run_methods(method, tracks, submitted, context)
    files = _write_zips(out, outcomes, submitted) + _save_models(out, outcomes, tracks, options)
    results = results_of(root, out, tracks, hidden, outcomes, options, method.name)
    results["notes"] += notes
    corpora = {name: one.corpus for name, one in outcomes[method.name].items() if one.corpus}
    return Run(results, files + write_report(out, results, corpora))


def _load(root: Path, options: Options) -> tuple[list[Track], dict[str, HiddenLabels]]:
    rules = require_tracks(root, options.track)
    found = {path.name: path for path in rules}
    names = tracks_served(options.channels, list(found)) if options.channels else list(found)
    tracks, hidden = [], {}
    for name in names:
        track, hidden[name] = load_track(found[name], rules[found[name]])
        tracks.append(with_test_ids(track, options.channels) if options.channels else track)
    return tracks, hidden


def _training_track(root: Path, name: str) -> Track | None:
    for path, rules in find_tracks(root, name).items():
        return replace(load_track(path, rules)[0], predicted={})
    return None


def _choose_method(tracks: Sequence[Track], options: Options) -> Method:
    """Return the method that was asked for, or else the first that can do every track."""

    def can_do(method: Method) -> bool:
        if options.per_person and not method.centred:
            return False
        supports_all = all(method.supports(track.rules) for track in tracks)
        return supports_all and method.suits(tracks, options)

    able = filter(can_do, METHODS.values())
    if not options.method:
        return next(able)
    method = METHODS[options.method]
    if others := [track.name for track in tracks if not method.supports(track.rules)]:
        raise BaselineError(
            f"The {method.title} is for FERA's AU tables and for one class a video, so it cannot "
            f"run {', '.join(others)}. Use --method {next(able).name}, or choose a --track."
        )
    return method


def _submitting_method(main: Method, track: Track, options: Options) -> Method:
    """Return the method whose zip becomes TRACK.zip.

    A rule on outside data may forbid a pretrained method, so that is never picked unasked.
    """
    if options.method or not (main.is_pretrained and track.rules.outside_data):
        return main
    others = (METHODS[name] for name in main.compared_with)
    return next((other for other in others if other.supports(track.rules)), main)


def _run_methods(
    main: Method, tracks: Sequence[Track], submitted: Mapping[str, Method], context: RunContext
) -> tuple[Outcomes, list[str]]:
    """Run the main method, its centred variant, and those that it is compared with."""
    outcomes, notes = {main.name: main.run(tracks, context)}, []
    if context.options.per_person and main.centred:
        outcomes[main.centred] = METHODS[main.centred].run(tracks, context)
    compared = context.scored if context.options.compare else ()
    for other in (METHODS[name] for name in main.compared_with):
        needed = [track.name for track in tracks if submitted[track.name] is other]
        shared = [t for t in tracks if t.name in {*compared, *needed} and other.supports(t.rules)]
        try:
            if shared:
                outcomes[other.name] = other.run(shared, context)
        except BaselineError as error:  # The main method's results are not to be lost to this.
            notes.append(f"The {other.title} could not be run beside it: {error}")
        else:
            notes += [
                f"{name}.zip is the {other.title}'s, as the track has a rule on outside data."
                for name in needed
            ]
    return {name: outcomes[name] for name in METHODS if name in outcomes}, notes


def _write_zips(out: Path, outcomes: Outcomes, submitted: Mapping[str, Method]) -> list[Path]:
    files = []
    for method, by_track in outcomes.items():
        for track, outcome in by_track.items():
            if answers := outcome.answers.get("test"):
                # Under its method's name, it outlasts a run of another method in the same folder.
                files.append(out / zip_name(method, track))
                answers.write(files[-1])
                if method == submitted[track].name:
                    files.append(shutil.copyfile(files[-1], out / f"{track}.zip"))
    return files


def _save_models(
    out: Path, outcomes: Outcomes, tracks: Sequence[Track], options: Options
) -> list[Path]:
    rules, files = {track.name: track.rules for track in tracks}, []
    for method, by_track in outcomes.items():
        models = [SavedModel(name, rules[name], o.model) for name, o in by_track.items() if o.model]
        if models:
            files.append(out / f"{method}-model.npz")
            SavedModels(method, options.extraction, tuple(models)).save(files[-1])
    return files
