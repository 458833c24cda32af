"""Reads the emotion track's files: a word for each video, or one table of them all."""

from scorer.layouts.fera.emotion_tables import EmotionTable
from scorer.layouts.fera.emotions import read_word
from scorer.layouts.fera.state import Contents, Reading
from scorer.problems import Fault, Unreadable, listed, quoted
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import is_paperwork, report_missing
from scorer.rules.rules import Rules

# No more files than this may well be one table of emotions and some strays.
FEW_FILES = 5
TWO_TABLES = Fault("duplicate_video", "There is more than one table of emotions", "Send only one.")


def read_emotions(reading: Reading, rules: Rules) -> Contents:
    matches = reading.matches
    names_a_video = matches.labels or matches.other_track
    if not names_a_video and (contents := _read_table(reading, rules)):
        return contents
    report_missing(reading.videos, matches, "emotion", reading.findings)
    labels = {}
    for video, file in matches.labels.items():
        try:
            labels[video] = read_word(file, video, rules, reading.budget)
        except Unreadable as error:
            reading.findings.add_unreadable(error, video)
    return Contents(labels)


def tables_among(files: list[InputFile], rules: Rules, budget: Budget) -> list[EmotionTable]:
    texts = [file for file in files if file.is_text]
    texts = [file for file in texts if len(texts) == 1 or not is_paperwork(file)]
    return [EmotionTable(file, rules, budget) for file in texts]


def _read_table(reading: Reading, rules: Rules) -> Contents | None:
    """None unless one of the files that name no video is a table of all of them."""
    strays = reading.matches.strays
    tables = tables_among(strays, rules, reading.budget)
    tables = [table for table in tables if table.emotion_columns] or tables[:1]
    if len(tables) > 1:
        raise TWO_TABLES.refusal(listed([quoted(table.file.path) for table in tables]))
    for table in tables:
        if found := table.read(reading.videos, reading.index, reading.findings):
            strays.remove(table.file)
            labels, unused_rows = found
            return Contents(labels, ignored=unused_rows)
        if len(strays) == 1:
            table.refuse_if_meant(reading.videos)
    return None
