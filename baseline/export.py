"""`fera baseline features`: the features of videos outside a data set."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from baseline.cache import Extractor
from baseline.data.media import by_id
from baseline.errors import BaselineError
from baseline.faces.registration import as_xy
from baseline.files import write_arrays
from baseline.video import Clip
from baseline.workers import Workers


def export_features(
    videos: Sequence[Path], out: Path, extractor: Extractor, workers: Workers
) -> Iterator[str]:
    """Yield a line for each file written. A corrupt video stops no other, and is refused last."""
    paths = [path.absolute() for path in by_id(videos).values()]
    export = partial(_export, out.absolute(), extractor)
    results = workers.attempt(export, paths, "Extracting features")
    yield from (line for line in results if isinstance(line, str))
    if problems := [str(error) for error in results if isinstance(error, BaselineError)]:
        raise BaselineError("\n".join(problems))


def _export(out: Path, extractor: Extractor, video: Path) -> str:
    arrays = extractor.extract(Clip(video))
    write_arrays(out / f"{video.stem}.npz", arrays | {"eyes": as_xy(arrays["eyes"])})
    found = arrays["found"]
    return f"{video.stem}.npz (frames: {len(found)}, with a face: {found.sum()})"
