"""Tables are compiled with pdflatex, in a plain article."""

import subprocess

import pytest

from scorer import Cell, Table
from scorer.presentation.latex import latex_text
from tests.support import program

NAMES = [
    *("β-VAE", "Nguyễn", "Wałęsa", "Đorđević", "«Équipe»", "王伟", "Жуков", "🚀 👩‍🔬", "ǐ Ǻ ộ ș"),
    *("[x]", "*star", r"\input{x} 100% $a_b^c$ & #1 ~", "two\n\nlines\x00", "\u202e\ue000", ""),
    "Facial Behaviour Analysis Group, University of Somewhere Rather Far Away (ViT-L with MAE)",
    "W" * 120,
    "".join(map(chr, range(0x21, 0x250, 7))),
]


def by_class(rows, classes=12):
    headings = ["Entry", *(f"AU{au}" for au in range(10, 10 + classes)), "Mean"]
    names = [NAMES[row % len(NAMES)] for row in range(rows)]
    scores = [Cell(0.8885, bold=True)] * classes + [Cell(-0.25, mark="*")]
    return Table("王伟 & co", headings, [[name, *scores] for name in names], note="Note. " * 40)


def leaderboard():
    headings = ["Rank", "Entry", "Method", "Person independent", "Overall", "95% interval"]
    rows = [[rank, name, name, None, 0.5, "0.41 to 0.62"] for rank, name in enumerate(NAMES)]
    groups = [("", 3), ("Ours, on the test set", 2)]
    return Table("Board", headings, rows, footer=rows[:1], text_columns=3, groups=groups)


def compiled(folder, body, options, preamble=r"\usepackage{graphicx}"):
    head = rf"\documentclass[{options}]{{article}}{preamble}"
    source = rf"{head}\begin{{document}}Text.{body}\end{{document}}"
    (folder / "paper.tex").write_text(source, "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = (folder / "paper.log").read_text("latin-1")
    assert run.returncode == 0, log[-2000:]
    return log


@pytest.mark.parametrize("options", ["twocolumn", "onecolumn"])
def test_any_names_compile_and_fit_the_page(tmp_path, options):
    small = Table("Small", ["Class", "F1"], [["AU1", 0.5]], footer=[["Average", 0.5]])
    tables = [by_class(60), by_class(3, classes=40), leaderboard(), small, Table("None", ["A"], [])]
    log = compiled(tmp_path, "".join(table.to_latex() for table in tables), options)
    for complaint in ("Overfull", "too large", "Missing character"):
        assert complaint not in log


def test_no_package_is_needed_unless_booktabs_is_asked_for(tmp_path):
    compiled(tmp_path, by_class(len(NAMES)).to_latex() + leaderboard().to_latex(), "", preamble="")
    latex = leaderboard().to_latex(booktabs=True)
    assert r"\toprule" in latex
    assert r"\hline" not in latex
    compiled(tmp_path, latex, "", preamble=r"\usepackage{booktabs}")


def test_a_caption_of_ones_own_and_per_cent():
    rows = [["Ours", 12, Cell(0.3125, deviation=0.02), (0.2, 0.4567)]]
    table = Table("F1", ["System", "Videos", "F1", "95% interval"], rows, note="A note.")
    latex = table.to_latex(caption=r"On BP4D~\cite{bp4d}", percent=True)
    assert r"\caption{On BP4D~\cite{bp4d}. Scores are in per cent. A note.}" in latex
    assert r"Ours & 12 & 31.3 $\pm$ 2.0 & 20.0 to 45.7 \\" in latex
    assert "| 31.3 ± 2.0 |" in table.to_markdown(percent=True)


def test_a_long_board_does_not_run_out_of_floats(tmp_path):
    table = Table("Board", ["Entry", "F1"], [[f"Team {number}", 0.5] for number in range(3000)])
    assert "too large" not in compiled(tmp_path, table.to_latex(), "twocolumn")


def test_nothing_is_lost_where_a_table_continues():
    rows = [[f"row{row}", *range(1000 * row, 1000 * row + 40)] for row in range(1, 61)]
    latex = Table("T", ["Name", *map(str, range(40))], rows).to_latex("tab:t")
    assert {str(cell) for row in rows for cell in row} <= set(latex.split())
    assert latex.count(r"\label{tab:t}") == 1 < latex.count(r"\caption")


def test_names_stay_readable():
    assert latex_text("Équipe β, Жуков, 王伟") == r"\'{E}quipe $\beta$, Zhukov, WangWei"


def test_an_ordinary_name_stays_on_one_line_beside_twelve_aus():
    table = by_class(1)
    rows = [["Logistic regression (ours)", *table.rows[0][1:]]]
    assert "Logistic regression (ours) &" in Table("F1", table.headings, rows).to_latex()
