"""Kinds of file that people send and that are not read, so that each is refused by its name."""

from scorer.problems import Fault

BY_FIRST_BYTES = {
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"BZh": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"MATLAB 5.0": "a MAT-file",
    b"MATLAB 7.3": "a MAT-file",
    b"PAR1": "a Parquet file",
    b"%PDF-": "a PDF",
}
BY_ENDING = {
    "a RAR archive": (".rar",),
    "a 7-Zip archive": (".7z",),
    "a spreadsheet workbook": (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"),
    "a MAT-file": (".mat",),
    "a pickle": (".pkl", ".pickle", ".pt", ".pth"),
    "a Parquet file": (".parquet",),
    "an R data file": (".rds", ".rdata"),
}
WORKBOOK_PARTS = ("xl/workbook.xml", "META-INF/manifest.xml")
_SAVE_AS_TEXT = {
    "a spreadsheet workbook": "Save each sheet as CSV.",
    "a MAT-file": "Save the tables as text, with writematrix or save -ascii.",
    "a pickle": "Save the arrays with numpy.save, or the tables as CSV.",
}


def unsupported(kind: str) -> Fault:
    if "archive" in kind or "zip" in kind:
        remedy = "Pack the files as an ordinary zip or tar.gz."
    else:
        remedy = _SAVE_AS_TEXT.get(kind, "Save the tables as text (.csv or .dat).")
    return Fault("unsupported_format", f"A file is {kind}, which cannot be read", remedy)


def kind_by_ending(path: str) -> str | None:
    lower = path.lower()
    return next((kind for kind, endings in BY_ENDING.items() if lower.endswith(endings)), None)
