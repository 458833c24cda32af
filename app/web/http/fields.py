"""Form fields that several handlers take."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import File, Form, UploadFile

import scorer

# As typed, such as a password: neither trimmed nor checked.
RawText = Annotated[str, Form(max_length=1000)]
Files = Annotated[list[UploadFile], File(default_factory=list)]


def uploads_of(files: Sequence[UploadFile]) -> list[scorer.Upload]:
    """Lists the chosen files, without the empty part that an untouched file input sends."""
    return [scorer.Upload(f.filename or "", f.file) for f in files if f.filename or f.size]
