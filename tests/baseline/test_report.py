import copy
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

import scorer
from baseline.report.census import verdict
from baseline.report.writing import headlines, write_report
from baseline.synth.dataset import SIZES
from baseline.tables import published
from baseline.tables.columns import by_class
from baseline.tables.table import Block, Table, cell_text
from tests.baseline.support import tables
from tests.support import program


def test_every_table_is_in_every_form(both_methods):
    found = tables(both_methods)["tables"]
    challenge = {"III", "IV", "V", "VI", "VII", "VIII"}
    assert challenge | {f"cert-{n}" for n in ("I", "II", "III", "IV", "V", "VI")} <= set(found)
    score = scorer.format_score(found["III"]["blocks"][0]["columns"]["Overall"]["average"])
    for name in ("report.html", "tables.md", "tables.tex"):
        content = (both_methods / name).read_text()
        assert all(table["title"] in content for table in found.values())
        assert all(part in content for part in (score, "0.451", "(quoted)", "no reproduction"))
    assert [block["title"] for block in found["cert-V"]["blocks"][:2]] == [
        "LBP baseline",
        "CERT method",
    ]


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_the_page_is_accessible_and_self_contained(both_methods, width, scheme):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := (both_methods / "report.html").as_uri())
        assert Axe().run(page).response["violations"] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        assert page.locator("picture").count() == 5
        assert requests == [address]


def test_a_mean_over_fewer_classes_says_so(both_methods):
    results = tables(both_methods)
    overall = results["methods"]["lbp"]["au"]["test"]["partitions"]["overall"]
    overall["classes"]["AU1"]["score"] = None
    lbp, cert, *_ = (line["measure"] for line in headlines(results))
    assert (lbp, cert) == ("mean F1, test set, over 11 of 12 classes", "mean F1, test set")


def test_names_stay_text(both_methods, tmp_path):
    results = copy.deepcopy(tables(both_methods))
    name = r"<script>$\frac{a$ & 100%"
    results["dataset"]["name"] = results["methods"]["cert"]["emotion"]["example"]["video"] = name
    results["notes"].append(name)
    write_report(tmp_path, results, {})
    assert "<script>" not in (tmp_path / "report.html").read_text()

    table = Table("key", "Title", "Class", [Block("Ours", {"F1": {r"a_b|<c>\input{d}%": 0.5}})])
    table = table.for_text()
    assert "<c>" not in table.to_html()
    assert r"\input{" not in table.to_latex()
    assert r"| a\_b\|\<c\>\\input{d}% | 0.500 |" in table.to_markdown()


@pytest.mark.parametrize(
    ("synthetic", "videos", "classes", "phrase"),
    [
        (False, True, True, "has GEMEP-FERA's counts of videos and classes"),
        (False, True, False, "not its counts by class: these results are no reproduction"),
        (False, False, False, "does not have GEMEP-FERA's counts"),
        (True, True, True, "synthetic.*no reproduction"),
    ],
)
def test_only_data_with_the_real_counts_goes_without_a_warning(synthetic, videos, classes, phrase):
    track = {"has_gemep_video_counts": videos, "has_gemep_class_counts": classes}
    assert re.search(
        phrase, verdict({"dataset": {"synthetic": synthetic}, "tracks": {"au": track}})
    )


@pytest.mark.parametrize(
    ("matrix", "rates"),
    [
        (published.CERT_CONFUSION, published.CERT_EMOTION["Overall"]),
        (published.LBP_CONFUSION["overall"], published.LBP_EMOTION["Overall"]),
        (published.LBP_CONFUSION["person_specific"], published.LBP_EMOTION["PS"]),
        (published.LBP_CONFUSION["person_independent"], published.LBP_EMOTION["PI"]),
    ],
)
def test_the_quoted_matrices_score_as_the_quoted_rates(matrix, rates):
    pairs = [
        (t, p) for t, column in matrix.items() for p, n in column.items() for _ in range(int(n))
    ]
    labels, answers = (
        {f"v{n}": word for n, word in enumerate(side)} for side in np.transpose(pairs)
    )
    truth = scorer.make_truth("emotion", labels)
    result = scorer.score(truth, scorer.make_predictions(truth.manifest, answers)).to_dict()
    assert list(map(cell_text, by_class(result).values())) == list(map(cell_text, rates.values()))


def test_the_quoted_au_tables_are_the_papers(shared):
    paper = (shared / "papers" / "valstar-2011-fera-challenge.txt").read_text()
    for table in (published.LBP_AU_F1, published.LBP_AU_2AFC):
        for au in published.AUS:
            assert (
                "\t".join([au[2:], *(cell_text(column[au]) for column in table.values())]) in paper
            )
    for au, train, seen, unseen in re.findall(r"^(\d+)\t\D+\t(\d+)\t(\d+)\t(\d+)\t", paper, re.M):
        quoted = [int(split[f"AU{au}"]) for split in published.VIDEOS_BY_CLASS["au"].values()]
        assert quoted == [int(train), int(seen) + int(unseen)]


def test_the_paper_size_has_the_papers_counts():
    for track, (train, seen, unseen) in SIZES["paper"].videos.items():
        assert published.VIDEOS[track] == {"train": train, "test": seen + unseen}
