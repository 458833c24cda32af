"""Copies picture and sound packet by packet. Tags, chapters and other streams stay behind."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

import scorer
from baseline.video import open_container

# FFmpeg reads each of these families as one format, and writes each member as its own.
_FAMILIES = {"mov": ["mp4", "mov", "3gp"], "matroska": ["matroska", "webm"]}


def copy_streams(source: Path, target: Path) -> None:
    """Keeps the source's format, whatever its name says, or else takes the one that is named."""
    with open_container(source) as original:
        family = original.format.name.partition(",")[0]
    ending = source.suffix.lower().lstrip(".")
    for muxer in sorted(_FAMILIES.get(family, [family]), key=lambda name: name != ending):
        try:
            return _copy(source, target, muxer)
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, OSError):
                raise
    return _copy(source, target, None)


def _copy(source: Path, target: Path, muxer: str | None) -> None:
    with (
        open_container(source) as original,
        av.open(str(target.absolute()), "w", muxer, container_options=_options(original)) as copy,
    ):
        # An audio file's only picture is its cover.
        pictures = original.streams.video[:1] if scorer.is_video_file(source.name) else ()
        kept = [*pictures, *original.streams.audio]
        streams: dict[int, Stream] = {}
        for stream in kept:
            added = streams[stream.index] = copy.add_stream_from_template(stream, opaque=True)
            added.time_base = stream.time_base
            # Players go by this code: Apple's play HEVC as hvc1, and not as hev1.
            if muxer and stream in pictures and stream.codec_context.codec_tag.isprintable():
                added.codec_context.codec_tag = stream.codec_context.codec_tag
        latest: dict[int, int] = {}
        for packet in original.demux(kept):
            if packet.size:
                _keep_in_order(packet, latest)
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)


def _options(original: InputContainer) -> dict[str, str]:
    # Without this flag, muxers write their own version, the time or random ids.
    options = {"fflags": "+bitexact"}
    # A Xing header makes decoders skip the first samples, so only a source that does gets one.
    if original.format.name == "mp3" and not original.streams.audio[0].start_time:
        options["write_xing"] = "0"
    return options


def _keep_in_order(packet: "av.Packet[Stream]", latest: dict[int, int]) -> None:
    """Moves a packet to just after its stream's latest, if it is not later already.

    MPEG-1 files often give two packets one decoding time. Decoders take that, and muxers do not.
    """
    index = packet.stream.index
    if packet.dts is None:
        return
    if index in latest and packet.dts <= latest[index]:
        packet.dts = latest[index] + 1
        if packet.pts is not None:
            packet.pts = max(packet.pts, packet.dts)
    latest[index] = packet.dts
