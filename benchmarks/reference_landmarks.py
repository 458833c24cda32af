"""MediaPipe's own runtime on some videos. It runs in an environment of its own.

Usage: python reference_landmarks.py MODEL OUT.npz VIDEO...
Writes each video's irises and blendshapes, and prints the CPU seconds of decoding and inference.
"""

import sys
import time
from pathlib import Path

import cv2
import mediapipe
import numpy as np


def measure(model: str, video: str) -> tuple[np.ndarray, float]:
    """Return a row for each frame, and the CPU time, which leaves out loading the model."""
    vision = mediapipe.tasks.vision
    options = vision.FaceLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model), vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    with vision.FaceLandmarker.create_from_options(options) as landmarker:
        start, rows = time.process_time(), []
        capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        rate = capture.get(cv2.CAP_PROP_FPS)
        while (picture := capture.read()[1]) is not None:
            rgb = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)
            found = landmarker.detect_for_video(image, round(1000 * len(rows) / rate))
            row = np.full(56, np.nan)
            if found.face_landmarks:
                irises = [found.face_landmarks[0][point] for point in (468, 473)]
                row[:4] = np.ravel([(p.x * image.width, p.y * image.height) for p in irises])
                row[4:] = [shape.score for shape in found.face_blendshapes[0]]
            rows.append(row)
        return np.array(rows), time.process_time() - start


if __name__ == "__main__":
    cv2.setNumThreads(1)
    results = {Path(video).stem: measure(sys.argv[1], video) for video in sys.argv[3:]}
    np.savez(sys.argv[2], **{name: rows for name, (rows, _) in results.items()})
    print(sum(seconds for _, seconds in results.values()))
