"""The blendshapes and head pose of each frame."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from baseline.arrays import Array
from baseline.cache import Extractor, Features
from baseline.channels import POSE, Channels
from baseline.faces.extraction import face_arrays
from baseline.faces.registration import GABOR_FACE, NO_EYES
from baseline.methods.landmarks.measuring import FaceMeter
from baseline.methods.landmarks.mesh import BLENDSHAPES
from baseline.methods.landmarks.model_file import SHA256
from baseline.methods.landmarks.networks import networks
from baseline.methods.landmarks.skipping import STRIDE, follow
from baseline.video import Clip, frames

CHANNELS = (*BLENDSHAPES, *POSE)
LEAST_SHAPE = 0.001  # A blendshape's differences below this are noise.


@dataclass(frozen=True)
class LandmarkExtractor(Extractor):
    model: Path
    stride: int = STRIDE
    arrays = ("channels",)

    @property
    def face_key(self) -> str:
        return f"mesh1-{SHA256[:8]}-stride{self.stride}"

    @property
    def key(self) -> str:
        return "blendshapes1"

    def extract(self, clip: Clip, eyes: Array | None = None) -> dict[str, Array]:
        meter = FaceMeter(networks(self.model), clip.side)
        places, rows, first = [], [], None
        for frame, face in follow(frames(clip.path), meter, self.stride):
            places.append(face.eyes if face else NO_EYES)
            rows.append(face.channels if face else np.full(len(CHANNELS), np.nan))
            if face and first is None:
                first = GABOR_FACE.cut(frame.gray(), face.eyes)
        return face_arrays(np.array(places), first) | {"channels": np.array(rows, np.float32)}


def channels_of(video: Features) -> Channels:
    """Give the pose, and the blendshapes as log odds, in which a slight change near 0 shows."""
    blendshapes, pose = np.split(video["channels"].T, [len(BLENDSHAPES)])
    log_odds = np.log((blendshapes + LEAST_SHAPE) / (1 - blendshapes + LEAST_SHAPE))
    series = dict(zip(CHANNELS, [*log_odds, *pose], strict=True))
    return Channels.of_every_frame(series, video["found"])
