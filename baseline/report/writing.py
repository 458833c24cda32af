"""Writing a run's results as HTML, JSON, Markdown and LaTeX."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import jinja2

from baseline.cache import Features
from baseline.corpus import Corpus
from baseline.files import write
from baseline.report import published
from baseline.report.census import verdict
from baseline.report.cert_tables import cert_tables
from baseline.report.challenge_tables import (
    MEASURES,
    challenge_tables,
    data_tables,
    training_tables,
    validation_tables,
)
from baseline.report.choices import choices
from baseline.report.columns import Json
from baseline.report.plots import cert_plots, data_uri, score_plots
from baseline.report.table import markdown
from baseline.settings import METHOD_TITLES, TRACK_TITLES
from scorer import format_score

SCORED = ("report.html", "tables.json", "tables.md", "tables.tex")
UNSCORED = tuple(f"cross-validation.{ending}" for ending in ("html", "json", "md", "tex"))
FACES_A_SPLIT = 12


def write_report(
    out: Path, results: dict[str, Any], corpora: Mapping[str, Corpus[Features]]
) -> list[Path]:
    """Adds the verdict, the choices and the tables to `results`."""
    sections = {
        "challenge": list(challenge_tables(results)),
        "cert": list(cert_tables(results)),
        "validation": list(validation_tables(results)),
        "data": list(data_tables(results)),
        "training": list(training_tables(results)),
    }
    tables = [table for section in sections.values() for table in section]
    results["verdict"] = caveat = verdict(results)
    results["choices"] = choices(results)
    results["tables"] = {table.key: table.to_dict() for table in tables}
    contents = (
        _page(results, sections, corpora),
        json.dumps(results, indent=1, allow_nan=False) + "\n",
        "\n".join([f"{markdown(caveat)}\n", *(table.to_markdown() for table in tables)]),
        "\n".join(table.to_latex(caveat) for table in tables),
    )
    scored = any(naive["test"] for naive in results["naive"].values())
    names, superseded = (SCORED, UNSCORED) if scored else (UNSCORED, SCORED)
    for name, content, old in zip(names, contents, superseded, strict=True):
        write(out / name, content)
        (out / old).unlink(missing_ok=True)  # It would describe zips that are gone.
    return [out / name for name in names]


def headlines(results: Json) -> Iterator[dict[str, str]]:
    """One line for each score of each method and track."""
    for track in results["tracks"]:
        for method, entries in results["methods"].items():
            for kind, where in (("test", "test set"), ("cross_validation", "cross-validation")):
                if result := entries.get(track, {}).get(kind):
                    yield {
                        "method": METHOD_TITLES[method],
                        "track": TRACK_TITLES[track],
                        "measure": f"mean {MEASURES[track]}, {where}{_over(result)}",
                        "score": format_score(result["score"]),
                        "naive": format_score(results["naive"][track][kind]["score"]),
                        "zip": entries[track]["zip"] if kind == "test" else "",
                    }


def _over(result: Json) -> str:
    """A mean over fewer classes than the papers' must say so."""
    scores = [found["score"] for found in result["partitions"]["overall"]["classes"].values()]
    if None not in scores:
        return ""
    return f", over {len(scores) - scores.count(None)} of {len(scores)} classes"


def _page(results: Json, sections: Json, corpora: Mapping[str, Corpus[Features]]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("baseline.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        results=results,
        sections=sections,
        headlines=list(headlines(results)),
        score_plots=list(score_plots(results)),
        cert_plots=list(cert_plots(results)),
        faces={track: _faces(corpus) for track, corpus in corpora.items()},
        track_titles=TRACK_TITLES,
        published=published,
    )


def _faces(corpus: Corpus[Features]) -> list[tuple[str, str]]:
    """Evenly spaced videos of each split, with the first face registered in each."""
    sheet = []
    for videos in corpus.splits.values():
        with_face = [video for video, entry in videos.items() if entry["found"].any()]
        for video in with_face[:: math.ceil(len(with_face) / FACES_A_SPLIT) or 1]:
            jpeg = cv2.imencode(".jpg", videos[video]["face"])[1].tobytes()
            sheet.append((video, data_uri("jpeg", jpeg)))
    return sheet
