"""Writing a run's results as HTML, JSON, Markdown and LaTeX."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2

from baseline.cache import Features
from baseline.data.corpus import Corpus
from baseline.faces.extraction import known_sightings
from baseline.faces.registration import GABOR_FACE
from baseline.files import write
from baseline.methods.registry import METHODS
from baseline.report import common_tables
from baseline.report.census import verdict
from baseline.report.plots import plot
from baseline.tables.columns import SCORED_ON, Json, look_up
from baseline.tables.section import Section
from baseline.tables.table import Table
from baseline.video import Image
from scorer import format_score
from scorer.presentation.page import data_uri, render

SCORED = ("report.html", "tables.json", "tables.md", "tables.tex")
UNSCORED = tuple(f"cross-validation.{ending}" for ending in ("html", "json", "md", "tex"))
FACES_PER_SPLIT = 12


def write_report(
    out: Path, results: dict[str, Any], corpora: Mapping[str, Corpus[Features]]
) -> list[Path]:
    """Write the report, after adding the verdict, the choices and the tables to `results`."""
    common = {
        "scores": list(common_tables.score_tables(results)),
        "validation": list(common_tables.validation_tables(results)),
        "data": list(common_tables.data_tables(results)),
        "training": list(common_tables.training_tables(results)),
    }
    own = _method_sections(results)
    of_methods = [table for section in own.values() for table in section.tables]
    tables = [*common["scores"], *of_methods, *common["validation"], *common["data"]]
    tables += common["training"]
    results["verdict"] = caveat = verdict(results)
    results["choices"] = _choices(results)
    results["tables"] = by_key = {table.key: table.to_dict() for table in tables}
    for section in own.values():
        by_key |= {key: by_key[same] for key, same in section.other_keys.items() if same in by_key}
    contents = (
        _page(results, common, own, corpora),
        json.dumps(results, indent=1, allow_nan=False) + "\n",
        "\n".join([f"{caveat}\n", *map(_markdown, tables)]),
        "\n".join(table.for_text(caveat).to_latex(f"tab:{table.key}") for table in tables),
    )
    scored = bool(common["scores"])
    names, superseded = (SCORED, UNSCORED) if scored else (UNSCORED, SCORED)
    for name, content, old in zip(names, contents, superseded, strict=True):
        write(out / name, content)
        (out / old).unlink(missing_ok=True)  # It would describe zips that are gone.
    return [out / name for name in names]


def headlines(results: Json) -> Iterator[dict[str, str]]:
    """Yield a line for each score of each method and track."""
    for track, facts in results["tracks"].items():
        for method, title in results["titles"].items():
            for kind, where in SCORED_ON.items():
                if result := look_up(results, method, track, kind):
                    is_guessed = kind == "cross_validation" and not facts["has_subjects"]
                    scope = f"{where} over guessed subjects" if is_guessed else where
                    mean = "mean " if result["metric"]["total_title"] == "Average" else ""
                    measure = mean + facts["measure"]
                    yield {
                        "method": title,
                        "track": facts["title"],
                        "measure": f"{measure}, {scope}{_classes_covered(result)}",
                        "score": format_score(result["score"]),
                        "naive": format_score(results["naive"][track][kind]["score"]),
                        "zip": look_up(results, method, track, "zip") if kind == "test" else "",
                    }


def _classes_covered(result: Json) -> str:
    """Say so if a mean is over fewer classes than the track has."""
    scores = [own["score"] for own in result["partitions"]["overall"]["classes"].values()]
    if None not in scores or result["metric"]["name"] in ("accuracy", "kappa", "weighted_f1"):
        return ""
    return f", over {len(scores) - scores.count(None)} of {len(scores)} classes"


def _markdown(table: Table) -> str:
    return f"## {table.title}\n\n{table.for_text().to_markdown()}\n"


def _method_sections(results: Json) -> dict[str, Section]:
    sections = {name: METHODS[name].section(results) for name in results["methods"]}
    return {name: section for name, section in sections.items() if section}


def _choices(results: Json) -> dict[str, str]:
    choices: dict[str, str] = {}
    for name in results["methods"]:
        choices |= METHODS[name].choices(results)
    choices["Naive classes"] = f"One uniform draw, with seed {results['settings']['seed']}."
    return choices


def _page(
    results: Json, common: Json, own: Mapping[str, Section], corpora: Mapping[str, Corpus[Features]]
) -> str:
    # A report gets passed on, and a data set's licence seldom allows that for its pictures.
    shows_faces = results["dataset"]["synthetic"] or results["settings"]["faces"]
    return render(
        "baseline.report",
        "report.html",
        title=f"Baseline results on {results['dataset']['name']}",
        figures={name: list(map(plot, section.figures)) for name, section in own.items()},
        results=results,
        sections=common,
        method_sections={name: s for name, s in own.items() if s.tables or s.figures},
        headlines=list(headlines(results)),
        score_plots=list(map(plot, common_tables.score_plots(results))),
        faces={track: _faces(corpus) if shows_faces else [] for track, corpus in corpora.items()},
    )


def _faces(corpus: Corpus[Features]) -> list[tuple[str, str]]:
    """Pick evenly spaced videos of each split, with the first face registered in each."""
    sheet = []
    for videos in corpus.splits.values():
        with_face = [video for video, own in videos.items() if own["found"].any()]
        for video in with_face[:: math.ceil(len(with_face) / FACES_PER_SPLIT) or 1]:
            jpeg = cv2.imencode(".jpg", _first_face(videos[video]))[1].tobytes()
            sheet.append((video, data_uri("jpeg", jpeg)))
    return sheet


def _first_face(video: Features) -> Image:
    seen = known_sightings(video.video.clip.path, video["eyes"])
    return next(GABOR_FACE.cut(one.frame, one.eyes) for one in seen if one.eyes is not None)
