"""Tables as people and their programs write them all read as the same numbers."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

import scorer
from tests.scorer.builders import (
    AU,
    DIGEST,
    FULL_NAMES,
    LABELS,
    MANIFEST,
    SCORED,
    au_files,
    random_labels,
    text,
    write_folder,
    zipped,
)
from tests.support import program

NAMES = list(AU.classes)
CONFIDENCES = {
    video: np.random.default_rng(1).integers(-999, 999, table.shape) / 8
    for video, table in LABELS.items()
}
BOTH = scorer.make_predictions(MANIFEST, LABELS, CONFIDENCES).digest


def savetxt(table, **options):
    file = io.StringIO()
    np.savetxt(file, table, **options)
    return file.getvalue()


def decimal_comma(value):
    return f"{value:.3f}".replace(".", ",")


def named(table):
    return pd.DataFrame(table, columns=FULL_NAMES)


def with_extras(table):
    frame = named(table)[NAMES[::-1]]
    frame.insert(0, "timestamp", np.arange(len(table)) / 25)
    frame.insert(0, "frame", np.arange(len(table)) + 1)
    return frame.assign(video="my clip", success=True).to_csv()


FORMS = {
    "comma and space": lambda t: text(t, ", "),
    "semicolons": lambda t: text(t, ";"),
    "bars": lambda t: text(t, "|"),
    "aligned": lambda t: text(t, " ", "{:10}"),
    "aligned with commas": lambda t: text(t, ",", "{:9}"),
    "matlab ascii tabs": lambda t: text(t, "\t", "{:16.7e}", end="\t\r\n"),
    "old windows exponents": lambda t: text(t, "  ", lambda v: f"{v:.7e}".replace("e+", "e+0")),
    "decimal commas": lambda t: text(t, ";", decimal_comma),
    "decimal commas with tabs": lambda t: text(t, "\t", decimal_comma),
    "decimal commas with spaces": lambda t: text(t, " ", decimal_comma),
    "quoted decimal commas": lambda t: text(t, ",", lambda v: f'"{decimal_comma(v)}"'),
    "all quoted": lambda t: text(t, ",", '"{}"', [f'"{name}"' for name in FULL_NAMES]),
    "trailing commas": lambda t: text(t, header=FULL_NAMES, end=",,\n"),
    "matlab row ends": lambda t: text(t, " ", end=";\n"),
    "carriage returns": lambda t: text(t, end="\r"),
    "python csv on windows": lambda t: text(t, end="\r\r\n"),
    "no final newline": lambda t: text(t).rstrip(),
    "dos end of file": lambda t: text(t, end="\r\n") + "\x1a",
    "utf-16": lambda t: text(t, "\t", end="\r\n").encode("utf-16"),
    "utf-16 big endian": lambda t: ("\ufeff" + text(t)).encode("utf-16-be"),
    "latin-1 comment": lambda t: ("# Universit\xe9\n" + text(t)).encode("latin-1"),
    "empty rows": lambda t: "\n,,,\n" + text(t[:3]) + "," * 49 + "\n \n" + text(t[3:]) + "\n\n",
    "commented-out row": lambda t: text(t[:2]) + "#" + text(t[:1]) + text(t[2:]) + "% end\n",
    "excel hint": lambda t: "\ufeffsep=;\r\n" + text(t, ";", header=FULL_NAMES),
    "title": lambda t: "Results 2011;;;\nExported 01/02/2011\n\n" + text(t, ";", header=FULL_NAMES),
    "title with numbers": lambda t: "Run 3 2011\nfold,2,5,,,\n" + text(t, header=FULL_NAMES),
    "title without header": lambda t: "Run 3 of my AU12 detector\n" + text(t),
    "title listing AUs": lambda t: f"Results for {', '.join(NAMES[::-1])}\n" + text(t),
    "comment listing AUs": lambda t: f"# {' '.join(NAMES[::-1])}\n" + text(t),
    "empty first column": lambda t: "".join("," + row for row in text(t).splitlines(True)),
    "index without header": lambda t: text(t, index="{}"),
    "index as floats": lambda t: savetxt(np.c_[np.arange(len(t)), t]),
    "image names": lambda t: text(t, header=["", *FULL_NAMES], index="frame_{:04}.png"),
    "reversed header": lambda t: text(t[:, ::-1], header=FULL_NAMES[::-1]),
    "reversed numbers": lambda t: text(t[:, ::-1], header=[str(n) for n in range(50, 0, -1)]),
    "numbers from 1": lambda t: text(t, header=[str(n) for n in range(1, 51)]),
    "matlab table": lambda t: text(t, header=[f"pred2_{n}" for n in range(1, 51)]),
    "other names": lambda t: text(t, header=[f"muscle {chr(65 + n % 26)}" for n in range(50)]),
    "spaced names": lambda t: text(t[:, SCORED], " ", header=[f"AU {au}" for au in AU.aus]),
    "openface names": lambda t: text(t[:, SCORED], ", ", header=[f"AU{n:02}_c" for n in AU.aus]),
    "savetxt header": lambda t: savetxt(t[:, ::-1], header=",".join(FULL_NAMES[::-1])),
    "savetxt remark": lambda t: savetxt(
        t[:, ::-1], header=f"my columns: {' '.join(FULL_NAMES[::-1])} (one row per frame)"
    ),
    "savetxt twelve": lambda t: savetxt(t[:, SCORED], header=" ".join(NAMES), footer="done"),
    "frame and time": lambda t: text(t, header=["frame", "time", *FULL_NAMES], index="{0},{0}.5"),
    "pandas spaces": lambda t: pd.DataFrame(t).to_csv(sep=" "),
    "pandas tabs": lambda t: pd.DataFrame(t).to_csv(sep="\t"),
    "pandas reordered": lambda t: pd.DataFrame(t).iloc[:, ::-1].to_csv(),
    "pandas saved twice": lambda t: pd.read_csv(io.StringIO(pd.DataFrame(t).to_csv())).to_csv(),
    "pandas slice": lambda t: pd.DataFrame(t, index=range(500, 500 + len(t))).to_csv(),
    "pandas AU numbers": lambda t: pd.DataFrame(t[:, SCORED], columns=AU.aus).to_csv(),
    "pandas to_string": lambda t: named(t).to_string(),
    "pandas extra columns": with_extras,
}
WORDY = {
    "python": lambda t: named(t.astype(bool)).to_csv(),
    "R": lambda t: text(t, " ", ["FALSE", "TRUE"].__getitem__, FULL_NAMES, '"{}"'),
    "excel": lambda t: text(t, ";", ["FALSE", "TRUE"].__getitem__),
    "german excel": lambda t: text(t, ";", ["FALSCH", "WAHR"].__getitem__),
    "mixed": lambda t: text(t[:4], fmt="{}.0") + text(t[4:], fmt=["-0", "+1"].__getitem__),
}


@pytest.mark.parametrize("form", FORMS)
def test_labels_and_confidences(form):
    files = au_files(FORMS[form]) | au_files(FORMS[form], CONFIDENCES, "-au-scores.dat")
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == BOTH
    truth = scorer.load_truth(scorer.AuProtocol(AU.aus), zipped(files))
    assert all((truth.labels(v)[:, SCORED] == LABELS[v][:, SCORED]).all() for v in LABELS)


@pytest.mark.parametrize("form", WORDY)
def test_other_spellings_of_labels(form):
    assert scorer.read_predictions(MANIFEST, zipped(au_files(WORDY[form]))).digest == DIGEST


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_confidences_of_unscored_aus_may_be_anything(header, index):
    def write(table):
        blank = np.full(table.shape, np.nan)
        blank[:, SCORED] = table[:, SCORED]
        return pd.DataFrame(blank).to_csv(header=header, index=index)

    files = au_files() | au_files(write, CONFIDENCES, "_scores.csv")
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == BOTH


@pytest.mark.parametrize("form", ["pandas tabs", "utf-16", "carriage returns", "frame and time"])
def test_files_longer_than_one_chunk(form):
    labels = random_labels(frames=[3000])
    manifest = scorer.make_truth("au", labels).manifest
    files = au_files(FORMS[form], labels) | au_files(FORMS[form], labels, "-scores.dat")
    found = scorer.read_predictions(manifest, zipped(files))
    assert found.digest == scorer.make_predictions(manifest, labels, labels).digest


@pytest.mark.parametrize("names", [NAMES[::-1], FULL_NAMES[::-1], ["clip", *NAMES]])
def test_a_data_frames_names_decide_which_column_is_which(names):
    labels, confidences = (
        {video: named(table).assign(clip=video)[names] for video, table in tables.items()}
        for tables in (LABELS, CONFIDENCES)
    )
    assert scorer.make_predictions(MANIFEST, labels, confidences).digest == BOTH
    with pytest.raises(scorer.Refused, match=r"lacks columns.*AU12"):
        scorer.make_truth("au", {"a": labels["test_001"].drop(columns="AU12")})


R_WRITERS = [
    "write.table(x, out)",
    "write.table(x, out, sep = '\\t', quote = FALSE)",
    "write.table(x, out, sep = ',', col.names = NA)",
    "write.table(x, out, col.names = FALSE)",
    "write.csv2(x, out)",
    "write.csv(data.frame(unname(as.matrix(x))), out, row.names = FALSE)",
    "write.table(x[, c(26, 25, 18, 17, 15, 12, 10, 7, 6, 4, 2, 1)], out)",
    "write(t(x), out, ncolumns = 50)",
]
OCTAVE_WRITERS = [
    "csvwrite(out, x)",
    "save(out, 'x')",
    "save('-ascii', '-double', '-tabs', out, 'x')",
    "dlmwrite(out, x, 'delimiter', ' ', 'newline', 'pc', 'precision', '%.6f')",
    "dlmwrite(out, [(1:rows(x))' x], ';')",
]


@pytest.mark.parametrize(
    ("command", "load", "writers"),
    [
        (["Rscript"], "x <- read.csv('{}', header = FALSE)", R_WRITERS),
        (["octave", "--no-gui", "--norc"], "x = csvread('{}')", OCTAVE_WRITERS),
    ],
    ids=["R", "Octave"],
)
def test_files_written_by_the_programs_themselves(tmp_path, command, load, writers):
    given = {f"{v}.txt": text(t) for v, t in LABELS.items()}
    given |= {f"{v}-scores.txt": text(t) for v, t in CONFIDENCES.items()}
    script = ""
    for number, writer in enumerate(writers):
        (tmp_path / str(number)).mkdir()
        script += "".join(f"{load.format(n)}; out = '{number}/{n}'; {writer};\n" for n in given)
    write_folder(tmp_path, given | {"script": script})
    subprocess.run([program(command[0]), *command[1:], "script"], cwd=tmp_path, check=True)
    for number, writer in enumerate(writers):
        assert scorer.read_predictions(MANIFEST, tmp_path / str(number)).digest == BOTH, writer
