"""Finding, following and registering the face in a video."""
