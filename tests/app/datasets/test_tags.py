"""Test media reach participants without their tags, and otherwise unchanged."""

import io
import json
import struct
import threading
import zlib
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin
from sqlalchemy import update

import scorer
from app.core.actor import COMMAND_LINE
from app.core.progress import unreported
from app.datasets.media import tags
from app.datasets.media.decoding import decoded_length, hash_of
from app.datasets.media.tags import strip_tags, stripped_copies, stripped_name
from app.datasets.old_zips import upgrade_old_zips
from app.importing.datasets import import_dataset
from app.models import datasets as models
from tests.harness.data import files_in
from tests.support import ROOT

ODD_MEDIA = ROOT / "tests/cases/media"
SECRET = "actor7_furious"
PIXELS = np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8)
WITH_PREVIEW = {"save_all": True, "append_images": [Image.fromarray(PIXELS[::2, ::2])]}


def tag(container, *streams):
    container.metadata.update(title=SECRET, comment=SECRET, artist=SECRET)
    for stream in streams:
        stream.metadata.update(title=SECRET, handler_name=SECRET)


def sound(stream, start):
    samples = np.random.default_rng(start).integers(-9000, 9000, (1, 2 * 1920), np.int16)
    frame = av.AudioFrame.from_ndarray(samples, "s16", "stereo")
    frame.sample_rate, frame.pts = 48000, start * 1920
    return stream.encode(frame)


def write_tagged_video(path, codec="libx264", audio="aac", size=(64, 48), times=range(9)):
    with av.open(str(path), "w") as container:
        video = container.add_stream(codec, rate=25, width=size[0], height=size[1])
        voice = container.add_stream(audio, rate=48000, layout="stereo")
        tag(container, video, voice)
        if path.suffix in (".mp4", ".mov", ".mkv"):
            video.set_display_rotation(90)
            chapter = {"id": 1, "start": 0, "end": 5, "time_base": Fraction(1, 25)}
            container.set_chapters([chapter | {"metadata": {"title": SECRET}}])
        if path.suffix == ".mkv":
            container.add_attachment("notes.txt", "text/plain", SECRET.encode())
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(np.roll(PIXELS, number, axis=1), "rgb24")
            frame.pts = time
            container.mux([*video.encode(frame), *sound(voice, number)])
        container.mux([*video.encode(), *voice.encode()])
    return path


def pictures(source):
    with av.open(source) as container:
        frames = list(container.decode(video=0))
        return [
            (each.to_ndarray(format="rgb24").tobytes(), round(each.time - frames[0].time, 3))
            for each in frames
        ], frames[0].rotation


def samples(path):
    with av.open(path) as container:
        return b"".join(frame.to_ndarray().tobytes() for frame in container.decode(audio=0))


def checked_copy(path, folder):
    hashes, lengths = {path: hash_of(path)}, {path: decoded_length(path)}
    return stripped_copies(hashes, lengths, folder, folder, unreported)[path]


def stripped(path):
    """Also checks that no tag is left, and that a second copy has the same bytes."""
    copy = checked_copy(path, path.parent)
    second = path.with_name(stripped_name(f"second{path.suffix}"))
    content = copy.read_bytes()
    strip_tags(path, second)
    assert content == second.read_bytes()
    assert SECRET.encode() not in content
    assert SECRET.encode("utf-16-le") not in content
    return copy


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("uneven.mp4", {"times": [0, 1, 2, 7, 8, 20, 21]}),
        ("a.mov", {"audio": "pcm_s16le"}),
        ("a.mkv", {"audio": "flac"}),
        ("a.webm", {"codec": "libvpx", "audio": "libopus"}),
        ("dropped.avi", {"codec": "mpeg4", "audio": "pcm_s16le", "times": [0, 1, 4, 5]}),
        ("a.wmv", {"codec": "wmv2", "audio": "pcm_s16le"}),
        ("a.mpg", {"codec": "mpeg2video", "audio": "mp2"}),
        ("a.mts", {"audio": "ac3"}),
        ("a.mxf", {"codec": "mpeg2video", "audio": "pcm_s16le"}),
        ("a.dv", {"codec": "dvvideo", "audio": "pcm_s16le", "size": (720, 576), "times": [0, 1]}),
    ],
)
def test_a_video_keeps_its_frames_times_rotation_and_sound(tmp_path, name, options):
    original = write_tagged_video(tmp_path / name, **options)
    copy = stripped(original)
    assert pictures(copy) == pictures(original)
    assert samples(copy) == samples(original)
    with av.open(copy) as container:
        assert sorted(stream.type for stream in container.streams) == ["audio", "video"]
        assert not container.chapters()


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.flac", "flac"),
        ("a.mp3", "mp3"),
        ("a.m4a", "aac"),
        ("a.ogg", "libopus"),
    ],
)
def test_audio_keeps_its_samples(tmp_path, name, codec):
    with av.open(str(tmp_path / name), "w") as container:
        voice = container.add_stream(codec, rate=48000, layout="stereo")
        tag(container, voice)
        for number in range(9):
            container.mux(sound(voice, number))
        container.mux(voice.encode())
    assert SECRET.encode() in (tmp_path / name).read_bytes()
    assert samples(stripped(tmp_path / name)) == samples(tmp_path / name)


def exif(orientation):
    fields = Image.Exif()
    fields[0x010E], fields[0x0112] = SECRET, orientation
    return fields


def shown(path):
    with Image.open(path) as image:
        return np.array(ImageOps.exif_transpose(image).convert("RGB")).tolist()


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", SECRET)
    return text


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("turned.jpg", {"exif": exif(6), "comment": SECRET, "xmp": SECRET.encode()}),
        ("scans.jpeg", {"progressive": True, "restart_marker_blocks": 1, "comment": SECRET}),
        ("a.png", {"pnginfo": png_text(), "exif": exif(1)}),
        ("really_png.jpg", {"format": "png", "pnginfo": png_text()}),
        ("really_gif.jpg", {"format": "gif", "comment": SECRET}),
        ("really_webp.jpg", {"format": "webp", "lossless": True, "exif": exif(8)}),
        ("two.jpg", {"format": "mpo", "exif": exif(6), **WITH_PREVIEW}),
        ("empty_exif.jpg", {"exif": b"Exif\0\0", "comment": SECRET}),
        ("a.tif", {"description": SECRET}),
        ("a.webp", {"lossless": True, "exif": exif(1)}),
    ],
)
def test_an_image_keeps_its_pixels(tmp_path, name, options):
    original = tmp_path / name
    Image.fromarray(PIXELS).save(original, **options)
    assert SECRET.encode() in original.read_bytes()
    original.write_bytes(original.read_bytes() + SECRET.encode())
    assert shown(stripped(original)) == shown(original)


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_an_image_keeps_each_orientation(tmp_path, ending):
    for orientation in range(1, 9):
        original = tmp_path / f"{orientation}.{ending}"
        Image.fromarray(PIXELS).save(original, exif=exif(orientation), lossless=True)
        assert shown(stripped(original)) == shown(original), orientation


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_copy_that_is_no_longer_upright_is_refused(tmp_path, monkeypatch, orientation):
    Image.fromarray(PIXELS).save(tmp_path / "a.png", exif=exif(orientation))
    monkeypatch.setattr(tags, "strip_tags", lambda _, new: Image.fromarray(PIXELS).save(new))
    with pytest.raises(scorer.Refused, match="cannot be copied without its tags"):
        checked_copy(tmp_path / "a.png", tmp_path)


def test_sound_may_grow_by_part_of_a_block_but_not_shrink(tmp_path):
    original = write_tagged_video(tmp_path / "a.mp4").rename(tmp_path / "a.m4a")

    def copy_if_the_original_had(length):
        hashes = {original: hash_of(original)}
        return stripped_copies(hashes, {original: length}, tmp_path, tmp_path, unreported)

    assert copy_if_the_original_had(decoded_length(original) - 832)
    with pytest.raises(scorer.Refused, match="cannot be copied"):
        copy_if_the_original_had(decoded_length(original) + 1)


def codec_tags(path):
    with av.open(path) as container:
        return container.format.name, [s.codec_context.codec_tag for s in container.streams.video]


@pytest.mark.parametrize("name", sorted(path.name for path in ODD_MEDIA.iterdir()))
def test_media_as_other_programs_write_them_keep_format_and_content(tmp_path, name):
    original = ODD_MEDIA / name
    copy = checked_copy(original, tmp_path)
    if scorer.is_image_file(name):
        # Decoders of lossy WebP differ a little, so the pixels are compared in the tests above.
        assert np.shape(shown(copy)) == np.shape(shown(original))
    else:
        assert codec_tags(copy) == codec_tags(original)
        assert samples(copy).startswith(samples(original))


def test_real_clips_can_be_copied_twice_as_preparing_and_importing_do(shared, tmp_path):
    clips = [*(shared / "faces/videos").glob("*.mpg"), shared / "faces/videos/s1_ha_1.avi"]
    assert len(clips) == 6
    for clip in clips:
        copy = checked_copy(checked_copy(clip, tmp_path), tmp_path)
        assert pictures(copy) == pictures(clip)
        assert samples(copy) == samples(clip)
        assert codec_tags(copy) == codec_tags(clip)


def test_a_png_keeps_no_private_chunk(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    content, chunk = (tmp_path / "a.png").read_bytes(), b"prVt" + SECRET.encode()
    private = struct.pack(">I", len(SECRET)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "a.png").write_bytes(content[:-12] + private + content[-12:])
    assert stripped(tmp_path / "a.png").read_bytes().endswith(content[-12:])


@pytest.fixture
def tagged_set(tmp_path):
    (test := tmp_path / "set/emotion/test").mkdir(parents=True)
    (test / "labels.csv").write_text("video,emotion\ntest_001,anger\ntest_002,joy")
    write_tagged_video(test / "test_001.mp4")
    write_tagged_video(test / "test_002.MTS", audio="ac3")
    return tmp_path / "set"


def test_the_download_has_no_tags_and_is_the_same_every_time(empty_portal, tagged_set):
    def downloaded():
        empty_portal.load(folder=tagged_set)
        return organiser.api("GET", "tracks/emotion/downloads/test").content

    organiser = empty_portal.organiser()
    content = downloaded()
    assert SECRET.encode() not in content
    files = files_in(content)
    served = io.BytesIO(files["emotion/test/test_001/test_001.mp4"])
    assert pictures(served) == pictures(tagged_set / "emotion/test/test_001.mp4")
    assert "emotion/test/test_002/test_002.mts" in files
    manifest = organiser.api("GET", "tracks/emotion/manifest").json()
    assert json.loads(files["emotion/manifest.json"])["videos"] == manifest["videos"]
    organiser.do("/admin/c/fera2011/data/emotion/remove")
    assert downloaded() == content


@pytest.mark.parametrize("by", ["the server", "an import"])
def test_an_earlier_zip_is_withheld_until_it_is_rebuilt(empty_portal, tagged_set, monkeypatch, by):
    with monkeypatch.context() as patch:
        patch.setattr(tags, "strip_tags", lambda old, new: new.write_bytes(old.read_bytes()))
        organiser = empty_portal.load(folder=tagged_set).organiser()
    person, path = empty_portal.person("a"), "tracks/emotion/downloads/test"
    assert SECRET.encode() in person.api("GET", path).content
    with empty_portal.site.session() as db:
        with db.writing():
            db.execute(update(models.TestSet).values(is_stripped=False))
        assert person.api("GET", path).status_code == 409
        assert "still have their tags" in organiser.text("/admin/c/fera2011/data")
        if by == "an import":
            import_dataset(db, COMMAND_LINE, tagged_set)
        else:
            upgrade_old_zips(empty_portal.site, threading.Event())
    rebuilt = person.api("GET", path).content
    assert SECRET.encode() not in rebuilt
    assert "still have their tags" not in organiser.text("/admin/c/fera2011/data")
    assert len(list((empty_portal.settings.data_dir / "files").iterdir())) == 1
    organiser.do("/admin/c/fera2011/data/emotion/remove")
    assert empty_portal.load(folder=tagged_set).person("b").api("GET", path).content == rebuilt


def test_a_copy_that_loses_frames_is_never_served(empty_portal, tagged_set, monkeypatch):
    monkeypatch.setattr(tags, "strip_tags", lambda _, new: write_tagged_video(new, times=[0]))
    with pytest.raises(scorer.Refused, match=r"cannot be copied without its tags.*test_001\.mp4"):
        empty_portal.load(folder=tagged_set)
