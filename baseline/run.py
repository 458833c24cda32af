"""`fera baseline run`: from a data set to zips, models and a report."""

import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import scorer
from baseline.cache import Features
from baseline.cert.detector_training import DetectorTraining
from baseline.cert.from_tools import tool_entry, with_test_ids
from baseline.cert.from_video import cert_entry
from baseline.corpus import Corpus
from baseline.dataset import Split, Track, load_track, track_names
from baseline.entries import Entry
from baseline.lbp.entry import lbp_entry
from baseline.naive import naive_answers
from baseline.preparation import prepare
from baseline.report.census import census, data_notes, is_synthetic
from baseline.report.writing import write_report
from baseline.saved import SavedModels
from baseline.settings import METHOD_TITLES, TRACK_TITLES, Options
from baseline.workers import ALONE, Workers, one_thread

Entries = dict[str, dict[str, Entry]]  # By method, then track.


@dataclass(frozen=True)
class Run:
    results: dict[str, Any]  # As in tables.json.
    files: list[Path]


def run(root: Path, out: Path, options: Options, workers: Workers = ALONE) -> Run:
    tracks = _load(root, options)
    out.mkdir(parents=True, exist_ok=True)
    with one_thread():
        entries, corpora = _train(root, tracks, options, options.cache or out / "cache", workers)
    results: dict[str, Any] = {
        "dataset": {"name": root.resolve().name, "synthetic": is_synthetic(root)},
        "settings": _settings(options),
        "tracks": {name: census(track, corpora.get(name)) for name, track in tracks.items()},
        "methods": {method: {} for method in entries},
        "naive": {name: _naive(track, options.seed) for name, track in tracks.items()},
        "notes": [note for name, t in tracks.items() for note in data_notes(t, corpora.get(name))],
    }
    files = []
    for method, by_track in entries.items():
        for name, entry in by_track.items():
            # Under its method's name, it outlasts a run of the other method in the same folder.
            path = out / f"{method}-{name}.zip"
            results["methods"][method][name] = _submit(entry, tracks[name], path)
            title = f"{TRACK_TITLES[name]}, {METHOD_TITLES[method]}"
            results["notes"] += [f"{title}: {note}." for note in entry.notes]
            files += [path] if entry.answers.labels else []
            if entry.answers.labels and method == options.method:
                files.append(shutil.copyfile(path, out / f"{name}.zip"))
        if models := [(tracks[name].protocol, e.model) for name, e in by_track.items() if e.model]:
            files.append(out / f"{method}-model.npz")
            SavedModels(options.extraction(method), tuple(models)).save(files[-1])
    return Run(results, files + write_report(out, results, corpora))


def _load(root: Path, options: Options) -> dict[str, Track]:
    only, folder = options.track, options.channels
    if folder and not only and not (folder / "au").is_dir():
        only = "emotion"  # The tracks reuse each other's ids, so loose files can serve only one.
    tracks = [load_track(root, name) for name in track_names(root, only)]
    return {track.name: with_test_ids(track, folder) if folder else track for track in tracks}


def _train(
    root: Path, tracks: dict[str, Track], options: Options, cache: Path, workers: Workers
) -> tuple[Entries, dict[str, Corpus[Features]]]:
    cert: dict[str, Entry] = {}
    if folder := options.channels:
        cert = {name: tool_entry(track, folder, options, workers) for name, track in tracks.items()}
    measures_channels = options.method == "cert" and not options.channels
    for_lbp = [
        track
        for track in tracks.values()
        if options.method == "lbp" or (options.compare and track.test.truth)
    ]
    filmed = _with_au_teacher(root, tracks) if measures_channels else {t.name: t for t in for_lbp}
    extraction = options.extraction("cert" if measures_channels else "lbp")
    corpora = prepare(list(filmed.values()), extraction, cache, options.folds, workers)

    validate = {name: options.validates(t.test.truth is not None) for name, t in tracks.items()}
    lbp = {
        t.name: lbp_entry(t.protocol, corpora[t.name], options.folds, validate[t.name], workers)
        for t in for_lbp
    }
    if measures_channels:
        protocol = filmed["au"].protocol if "au" in filmed else scorer.default_protocol("au")
        assert isinstance(protocol, scorer.AuProtocol)
        examples = corpora["au"].examples if "au" in corpora else []
        aus = DetectorTraining(examples, protocol, options.folds)
        cert = {n: cert_entry(t, corpora[n], aus, validate[n], workers) for n, t in tracks.items()}
    entries = {name: found for name, found in (("lbp", lbp), ("cert", cert)) if found}
    return entries, {name: corpus for name, corpus in corpora.items() if name in tracks}


def _with_au_teacher(root: Path, tracks: dict[str, Track]) -> dict[str, Track]:
    """The emotion track alone still needs the AU track's training videos for its channels."""
    if "au" in tracks or "au" not in track_names(root):
        return tracks
    return {"au": replace(load_track(root, "au"), test=Split()), **tracks}


def _submit(entry: Entry, track: Track, path: Path) -> dict[str, Any]:
    """Write the zip, and score that very file as the portal will."""
    written, truth = bool(entry.answers.labels), track.test.truth
    if written:
        entry.answers.write(path, track.protocol)
    return {
        "zip": path.name if written else None,
        "test": scorer.score(truth, path).to_dict() if truth else None,
        "cross_validation": entry.held_out.score(track.training_truth) if entry.held_out else None,
        **entry.findings,
    }


def _naive(track: Track, seed: int) -> dict[str, Any]:
    truths = {"test": track.test.truth, "cross_validation": track.training_truth}
    return {
        kind: naive_answers(truth.manifest, seed).score(truth) if truth else None
        for kind, truth in truths.items()
    }


def _settings(options: Options) -> dict[str, Any]:
    """Without paths, which say nothing to whoever the report is passed on to."""
    settings = asdict(options) | {"channels": options.channels is not None}
    del settings["cache"]
    return settings
