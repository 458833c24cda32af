"""Numbers quoted from the two papers, as printed. Nothing here is computed or reproduced."""

from collections.abc import Sequence

CHALLENGE_PAPER = (
    "Valstar, Jiang, Mehu, Pantic and Scherer (2011), "
    "The First Facial Expression Recognition and Analysis Challenge"
)
CERT_PAPER = (
    "Littlewort, Whitehill, Wu, Butko, Ruvolo, Movellan and Bartlett (2011), "
    "The motion in emotion: a CERT based approach to the FERA emotion challenge"
)
AUS = ("AU1", "AU2", "AU4", "AU6", "AU7", "AU10", "AU12", "AU15", "AU17", "AU18", "AU25", "AU26")
EMOTIONS = ("anger", "fear", "joy", "relief", "sadness")
AVERAGE = "average"

Quoted = dict[str, dict[str, str]]  # By column, then row. Text keeps the printed digits.


def _columns(rows: Sequence[str], columns: dict[str, str]) -> Quoted:
    return {name: dict(zip(rows, text.split(), strict=True)) for name, text in columns.items()}


def _matrix(rows: str) -> Quoted:
    """Read a confusion matrix whose rows are predictions."""
    columns = zip(*(row.split() for row in rows.split("/")), strict=True)
    return _columns(EMOTIONS, dict(zip(EMOTIONS, map(" ".join, columns), strict=True)))


VIDEOS = {"au": {"train": 87, "test": 71}, "emotion": {"train": 155, "test": 134}}
VIDEOS_BY_CLASS = {  # Tables I and II of the challenge paper; seen and unseen subjects together.
    "au": _columns(
        AUS,
        {
            "train": "48 48 34 37 43 48 56 30 49 28 67 46",
            "test": "37 33 36 35 44 34 49 17 45 32 59 35",
        },
    ),
    "emotion": _columns(EMOTIONS, {"train": "32 31 30 31 31", "test": "27 25 31 26 25"}),
}

LBP_AU_F1 = _columns(
    (*AUS, AVERAGE),
    {
        "PI": ".634 .675 .133 .536 .493 .445 .769 .082 .378 .126 .796 .371 .453",
        "PS": ".362 .400 .298 .255 .481 .526 .688 .199 .349 .240 .809 .474 .423",
        "Overall": ".567 .589 .192 .463 .489 .479 .742 .133 .369 .176 .802 .415 .451",
        "Random": ".506 .477 .567 .626 .619 .495 .739 .182 .388 .223 .825 .495 .512",
    },
)
LBP_AU_2AFC = _columns(
    (*AUS, AVERAGE),
    {
        "PI": ".845 .818 .481 .690 .572 .577 .738 .555 .679 .620 .544 .457 .631",
        "PS": ".613 .640 .607 .568 .530 .627 .700 .567 .661 .599 .669 .555 .611",
        "Overall": ".790 .767 .526 .657 .556 .597 .724 .563 .646 .610 .593 .500 .628",
    },
)
LBP_EMOTION = _columns(
    (*EMOTIONS, AVERAGE),
    {
        "PI": ".857 .067 .700 .313 .267 .441",
        "PS": ".923 .400 .727 .700 .900 .730",
        "Overall": ".889 .200 .710 .462 .520 .556",
        "Random": ".222 .160 .161 .115 .200 .172",
    },
)
LBP_CONFUSION = {
    "person_independent": _matrix("12 11 5 0 8 / 0 1 0 0 0 / 0 3 14 8 1 / 1 0 0 5 2 / 1 0 1 3 4"),
    "person_specific": _matrix("12 5 1 1 0 / 0 4 0 0 0 / 0 1 8 1 1 / 0 0 0 7 0 / 1 0 2 1 9"),
    "overall": _matrix("24 16 6 1 8 / 0 5 0 0 0 / 0 4 22 9 2 / 1 0 0 12 2 / 2 0 3 4 13"),
}

CERT_VALIDATION = _columns(
    (*EMOTIONS, AVERAGE),
    {
        "F1 gen": ".50 .62 .72 .67 .65 .61",
        "F1 opt": ".66 .78 .86 .90 .80 .79",
        "F1 bin": ".48 .61 .70 .72 .69 .64",
        "ROC": ".77 .87 .91 .86 .90 .86",
    },
)
CERT_GROUPS = _columns(
    (*EMOTIONS, AVERAGE),
    {
        "Head": ".33 .25 .32 .61 .69 .44",
        "FACS+smile": ".39 .55 .70 .42 .68 .55",
        "Head+smile": ".53 .47 .76 .63 .70 .62",
        "Head+smile+FACS": ".48 .61 .70 .72 .69 .64",
    },
)
CERT_EMOTION = _columns(
    (*EMOTIONS, AVERAGE),
    {
        "PI": ".786 .867 .750 .500 .667 .714",
        "PS": ".769 .900 .818 .900 .800 .837",
        "Overall": ".778 .880 .774 .654 .720 .761",
    },
)
CERT_CONFUSION = _matrix("21 1 1 0 1 / 5 22 3 0 0 / 1 0 24 4 0 / 0 0 2 17 6 / 0 2 1 5 18")
CERT_DETECTORS = _columns(("Maximum response", "Emotions", "FACS+smile"), {AVERAGE: ".43 .59 .58"})
CERT_ON_CK_PLUS = _columns(
    ("AU channels", "Gabor features"), {"ROC": ".99 .98", "F1": ".86 .79", "Correct": ".95 .92"}
)
