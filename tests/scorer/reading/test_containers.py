"""Archives, folders and loose files, and which file belongs to which video."""

import bz2
import gzip
import os
import subprocess
import tempfile
import zipfile

import pytest

import scorer
from tests.scorer.builders import (
    DIGEST,
    LABELS,
    MANIFEST,
    TRUTH,
    au_files,
    only_problem,
    problems_of,
    tar_bytes,
    text,
    upload,
    write_folder,
    zip_bytes,
    zipped,
)
from tests.support import program

FILES = au_files()
FIRST = FILES["test_001/test_001-au.dat"]


@pytest.mark.parametrize(
    "pack",
    [
        lambda _: upload(zip_bytes(FILES, zipfile.ZIP_STORED), "results.csv"),
        lambda _: upload(tar_bytes(FILES, "w"), ""),
        lambda _: upload(tar_bytes({f"./{name}": data for name, data in FILES.items()}), "a.zip"),
        lambda _: [zipped(FILES)],
        lambda _: [upload(data, name) for name, data in FILES.items()],
        lambda folder: str(write_folder(folder / ".hidden.git", FILES)),
        lambda folder: list(write_folder(folder, FILES).glob("*/*")),
        lambda folder: list(write_folder(folder, FILES).iterdir()),
    ],
)
def test_containers(tmp_path, pack):
    assert scorer.read_predictions(MANIFEST, pack(tmp_path)).digest == DIGEST


@pytest.mark.parametrize("pack", [zip_bytes, tar_bytes])
@pytest.mark.parametrize("in_memory", [1, 10**6])
def test_uploads_as_a_web_server_holds_them(pack, in_memory):
    with tempfile.SpooledTemporaryFile(in_memory) as file:
        file.write(pack(FILES))
        assert scorer.read_predictions(MANIFEST, scorer.Upload("", file)).digest == DIGEST
        assert not file.closed


@pytest.mark.parametrize("options", ["zip -qr -fz - . >", "zip -qr - . | cat >", "tar cz . >"])
def test_archives_made_by_the_usual_tools(tmp_path, options):
    program(options.split()[0])
    folder = write_folder(tmp_path / "in", FILES)
    subprocess.run(f"{options} ../out", shell=True, cwd=folder, check=True)
    assert scorer.read_predictions(MANIFEST, tmp_path / "out").digest == DIGEST


@pytest.mark.parametrize(
    "name",
    [
        "a/b/test2/{}.TXT",
        "C:\\my run\\{}\\{}_AU.tsv",
        "{}/au.dat",
        "{}/out/predictions.csv",
        "svm_{}_pred.csv",
        "{}.avi.txt",
        "scores/{}.dat",
        "test_001 to test_003/{}.dat",
    ],
)
@pytest.mark.parametrize("spell", [str, str.upper, lambda video: video.replace("_", "-")])
def test_names(name, spell):
    files = {name.replace("{}", spell(v)): text(table) for v, table in reversed(LABELS.items())}
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == DIGEST
    assert scorer.load_truth("au", zipped(files)).to_bytes() == TRUTH.to_bytes()


def test_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, zip_bytes(FILES))
    os.close(writing)
    with os.fdopen(reading):
        assert scorer.read_predictions(MANIFEST, f"/dev/fd/{reading}").digest == DIGEST


def test_a_folder_that_cannot_be_opened_does_not_shrink_the_truth(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # file modes would not stop a test that runs as root
        if str(path).endswith("test_002"):
            raise PermissionError(path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(PermissionError, match="test_002"):
        scorer.load_truth("au", write_folder(tmp_path, FILES))


def test_links_in_a_folder_are_followed_but_not_in_circles(tmp_path):
    folder = write_folder(tmp_path / "sent", FILES)
    (folder / "test_001").rename(tmp_path / "elsewhere")
    (folder / "test_001").symlink_to(tmp_path / "elsewhere")
    (folder / "test_002" / "up").symlink_to(folder)
    assert scorer.read_predictions(MANIFEST, folder).digest == DIGEST


def test_a_drive_without_inode_numbers(tmp_path, monkeypatch):
    def stat(*arguments, real=os.stat, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    folder = write_folder(tmp_path, FILES)
    monkeypatch.setattr(os, "stat", stat)
    assert scorer.read_predictions(MANIFEST, folder).digest == DIGEST


@pytest.mark.parametrize("ending", ["MTS", "m2ts", "ts", "mxf", "dv", "3gp"])
def test_a_camera_file_without_labels_is_a_gap(ending):
    with pytest.raises(scorer.Refused, match="missing: test_004"):
        scorer.load_truth("au", zipped(FILES | {f"test_004.{ending}": ""}))


def test_clutter_is_dropped_and_strays_are_listed():
    clutter = ["__MACOSX/test_001/._test_001-au.dat", "._test_001.txt", "a/.DS_Store", "Thumbs.db"]
    clutter += ["~$test_001.csv", ".ipynb_checkpoints/test_001-checkpoint.csv"]
    strays = ["README.txt", "test_001/out.txt", "test_001/test_001-emotion.dat", "test_001/x.mat"]
    strays += ["test_0010-au.dat"]
    source = zipped(dict.fromkeys(clutter + strays, b"\0junk") | FILES)
    predictions = scorer.read_predictions(MANIFEST, source)
    assert predictions.digest == DIGEST
    assert predictions.summary()["ignored"] == sorted(strays)


def test_the_list_of_strays_is_bounded():
    source = zipped(FILES | {f"{'x' * 900}{n}.png": "" for n in range(300)})
    ignored = scorer.read_predictions(MANIFEST, source).summary()["ignored"]
    assert ignored[-1] == "and 250 more"
    assert max(map(len, ignored)) < 130


@pytest.mark.parametrize("stem", ["test_002", "test_099"])
def test_stem_and_folder_must_agree(stem):
    files = {name.replace("test_001-", f"{stem}-"): data for name, data in FILES.items()}
    assert only_problem(files).code == "conflicting_names"


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_entries_of_one_name():
    source = zipped(FILES)
    with zipfile.ZipFile(source.file, "a") as archive:
        archive.writestr("test_001/test_001-au.dat", FIRST)
    assert only_problem(source).code == "duplicate_video"


def test_a_missing_video_mentions_what_was_ignored():
    problem = only_problem({"model.onnx": ""})
    assert problem.videos == tuple(LABELS)
    assert '"model.onnx"' in problem.message


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


STORED = zip_bytes(FILES, zipfile.ZIP_STORED)
TAR = tar_bytes(FILES, "w")


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "damaged_archive"),
        (flip(STORED, STORED.index(FIRST.encode())), "damaged_archive"),
        (TAR[:900], "damaged_archive"),
        (flip(TAR, TAR.index(b"test_003")), "damaged_archive"),
        (tar_bytes(FILES)[:-6], "damaged_archive"),
        (flip(STORED, STORED.index(b"PK\1\2") + 8), "encrypted_archive"),
        (zip_bytes(FILES, zipfile.ZIP_BZIP2), "unsupported_format"),
        (tar_bytes(FILES, "w:xz"), "unsupported_format"),
        (bz2.compress(TAR, 1), "unsupported_format"),
        (gzip.compress(FIRST.encode()), "unsupported_format"),
        (b"Rar!\x1a\x07", "unsupported_format"),
        (zip_bytes({"xl/workbook.xml": ""}), "unsupported_format"),
    ],
    ids=range(12),
)
def test_unreadable_archives(content, code):
    assert [problem.code for problem in problems_of(upload(content, "sent.zip"))] == [code]


def test_labels_beside_their_videos(tmp_path):
    folder = write_folder(tmp_path, FILES | {"subjects.csv": "video,subject,split"})
    for video in LABELS:
        with (folder / video / f"{video}.avi").open("wb") as file:
            file.truncate(2**36)  # sparse, and far over any limit
    truth = scorer.load_truth("au", folder)
    assert (truth.to_bytes(), truth.ignored) == (TRUTH.to_bytes(), (f"{folder.name}/subjects.csv",))

    (folder / "test_002" / "test_002-au.dat").unlink()
    with pytest.raises(scorer.Refused, match="missing: test_002"):
        scorer.load_truth("au", folder)


@pytest.mark.parametrize("name", ["{0}/{0}-au.dat", "{0}.csv", "all/{0}/labels.txt", "{0}_gt.tsv"])
def test_ids_of_another_data_set_are_discovered(name):
    labels = dict(zip(["Ann", "Ann_2", "bob smiling"], LABELS.values(), strict=True))
    files = {name.format(video): text(table) for video, table in labels.items()}
    truth = scorer.load_truth("au", zipped(files | {"README.txt": "Hello"}))
    assert truth.to_bytes() == scorer.make_truth("au", labels).to_bytes()


def test_expected_videos_decide_what_is_read():
    truth = scorer.load_truth("au", zipped(FILES), videos=["test_003", "test_001"])
    assert truth.manifest.videos == ("test_001", "test_003")
    with pytest.raises(scorer.Refused, match="missing: test_004"):
        scorer.load_truth("au", zipped(FILES), videos=["test_001", "test_004"])
    with pytest.raises(scorer.Refused, match="No label files"):
        scorer.load_truth("au", zipped({"README.txt": ""}))
