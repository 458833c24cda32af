"""The Gabor features, smile and head pose of each frame's registered face."""

from dataclasses import dataclass

import numpy as np

from baseline.arrays import Array
from baseline.cache import Extractor
from baseline.faces.extraction import for_every_frame, haar_key, measure_faces, sightings
from baseline.faces.registration import GABOR_FACE
from baseline.methods.cert import gabor
from baseline.methods.cert.pose import head_pose
from baseline.methods.cert.smile import smile
from baseline.settings import Extraction
from baseline.video import Clip


@dataclass(frozen=True)
class CertExtractor(Extractor):
    settings: Extraction
    arrays = ("gabor", "smile", "pose")
    mapped = ("gabor",)

    @property
    def face_key(self) -> str:
        return haar_key(self.settings.detect_every)

    @property
    def key(self) -> str:
        return "cert1"

    def extract(self, clip: Clip, eyes: Array | None = None) -> dict[str, Array]:
        seen = sightings(clip, self.settings.detect_every, eyes)
        faces, arrays = measure_faces(seen, GABOR_FACE.cut)
        found = arrays["found"]
        places = arrays["eyes"][found] if faces else arrays["eyes"][:1]
        faces = faces or [GABOR_FACE.blank()]
        row_type = (np.float16, gabor.FEATURES)
        measured = {
            "gabor": np.fromiter(map(gabor.features, faces), row_type, len(faces)),
            "smile": np.array([smile(face) for face in faces]),
            "pose": head_pose(np.array(faces), places),
        }
        return arrays | {name: for_every_frame(rows, found) for name, rows in measured.items()}
