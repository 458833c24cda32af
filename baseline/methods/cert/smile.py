"""The smile channel. Like CERT's, it is a boosted detector that owes nothing to the AU labels."""

import math

from baseline.faces.detection import cascade
from baseline.video import Image

MOUTH = slice(56, 94), slice(12, 84)  # In the 96x96 registered face.
SMALLEST = (52, 26)  # A window narrower than a mouth fires on any lips.


def smile(face: Image) -> float:
    """Count the mouth's windows that OpenCV's smile cascade accepts, as a logarithm."""
    return math.log1p(len(cascade("smile").detectMultiScale(face[MOUTH], 1.1, 0, minSize=SMALLEST)))
