"""The CERT paper's method, behind the interface of all methods."""

from collections.abc import Sequence

import scorer
from baseline.data.dataset import Track
from baseline.faces.registration import GABOR_FACE
from baseline.methods.cert import gabor
from baseline.methods.cert.detector_training import COSTS
from baseline.methods.cert.detectors import Detector, Detectors
from baseline.methods.cert.emotion import CertEmotions, Dynamics
from baseline.methods.cert.extractor import CertExtractor
from baseline.methods.cert.from_tools import run_on_tool_files
from baseline.methods.cert.from_video import run_on_videos
from baseline.methods.cert.regression import INVERSE_PENALTY, Classifier
from baseline.methods.cert.tables import OTHER_KEYS, cert_figures, cert_tables
from baseline.methods.interface import Method, RunContext
from baseline.methods.papers import is_like_fera, number_list, video_choices
from baseline.settings import Extraction, Options
from baseline.tables.columns import Json
from baseline.tables.published import CERT_PAPER
from baseline.tables.section import Section
from baseline.tools.folder import holds_tool_files
from baseline.training import Outcome


class Cert(Method):
    name, title, colour = "cert", "CERT method", "#e07b1a"
    compared_with = ("lbp",)
    model_classes = (Detectors, Detector, CertEmotions, Dynamics, Classifier)

    def supports(self, rules: scorer.Rules) -> bool:
        return is_like_fera(rules)

    def suits(self, tracks: Sequence[Track], options: Options) -> bool:
        if not options.channels:
            return True
        return any(holds_tool_files(options.channels, track.name) for track in tracks)

    def extractor(self, settings: Extraction) -> CertExtractor:
        return CertExtractor(settings)

    def run(self, tracks: Sequence[Track], context: RunContext) -> dict[str, Outcome]:
        if folder := context.options.channels:
            return {track.name: run_on_tool_files(track, folder, context) for track in tracks}
        return run_on_videos(tracks, self.extractor(context.options.extraction), context)

    def section(self, results: Json) -> Section:
        note = f"The tables of {CERT_PAPER}. Shaded columns are quoted from it."
        figures = list(cert_figures(results, self.colour))
        return Section(note, list(cert_tables(results)), figures, OTHER_KEYS)

    def choices(self, results: Json) -> dict[str, str]:
        regression = {
            "Logistic regression": "EDVA is standardised, and the L2 penalty is fixed at "
            f"C = {INVERSE_PENALTY:g}."
        }
        if results["settings"]["channels"]:
            return regression
        return {
            **video_choices(results["settings"]),
            "Gabor features": f"The face is {GABOR_FACE.size} pixels square. Each filter's "
            f"magnitudes are averaged on a {gabor.GRID} by {gabor.GRID} grid and scaled to unit "
            "length.",
            "AU detectors": "Linear SVMs on the LBP baseline's rule for training frames, from this "
            f"data set's AU track, with cost {number_list(COSTS)}. When a subject is left out, "
            "they are trained again without that subject.",
            "Smile": "The logarithm of the votes of OpenCV's smile cascade.",
            "Head pose": "Roll is the tilt of the eyes. Yaw and pitch come from the nose's shift "
            "against the eyes; pitch is measured from each video's usual pose.",
            **regression,
        }
