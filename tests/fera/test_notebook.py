"""The example notebook, in a real kernel against `fera demo`."""

import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

import fera
import scorer
from tests.harness.servers import ServerProcess
from tests.scorer.tables.test_latex import compiled
from tests.support import FERA, ROOT

pytestmark = pytest.mark.slow


def test_the_example_runs_and_spends_one_attempt(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "au-detection.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Commit the notebook without its output."
    (submitting,) = (cell for cell in cells if "portal.submit" in cell.source)
    notebook.cells.append(again := nbformat.v4.new_code_cell(submitting.source))

    with ServerProcess(tmp_path / "log", command=(FERA, "demo")) as demo:
        token = re.search(r"API token +(\S+)", demo.log.read_text())[1]
        environment = os.environ | {"FERA_URL": demo.url, "FERA_TOKEN": token}
        environment.pop("MPLBACKEND", None)
        NotebookClient(notebook, timeout=120).execute(env=environment, cwd=tmp_path)
        (receipt,) = fera.connect(demo.url, token).status().submissions
    nbformat.write(notebook, tmp_path / "executed.ipynb")

    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
    assert receipt.score > 0.6
    assert f"Score: {receipt.score:.4f}" in submitting.outputs[0].data["text/html"]
    assert "Already scored" in again.outputs[0].data["text/html"]
    latex = outputs[-1].text
    assert all(part in latex for part in (r"$\pm$", "(test set)", "(quoted)", "45.1"))
    assert scorer.format_score(receipt.score, percent=True) in latex
    packages = r"\usepackage{booktabs,graphicx}"
    assert "Overfull" not in compiled(tmp_path, latex, "twocolumn", packages)
