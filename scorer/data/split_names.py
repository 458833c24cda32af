"""What the splits are called, in folders' names and in the subjects table."""

import re

MAIN_TEST_SET = "main"
_OPEN_SPLITS = {
    "train": re.compile(r"train(ing)?([_ -]set)?"),
    "val": re.compile(r"(val|valid|validation|dev|devel|development)([_ -]set)?"),
}
_TEST = re.compile(r"test(?:ing)?(?:[_ ]set)?|test-([a-z0-9][a-z0-9_-]{0,39})")


def folder_of_test_set(test_set: str) -> str:
    return "test" if test_set == MAIN_TEST_SET else f"test-{test_set}"


def test_set_named(name: str) -> str | None:
    """Gives the name of the test set that a folder holds, if it holds one."""
    found = _TEST.fullmatch(name.lower())
    return (found[1] or MAIN_TEST_SET) if found else None


def split_named(name: str) -> str | None:
    """Gives a split's usual name.

    >>> [split_named(name) for name in ("Validation_Set", "test-second", "tests")]
    ['val', 'test-second', None]
    """
    if test_set := test_set_named(name):
        return folder_of_test_set(test_set)
    return next((key for key, form in _OPEN_SPLITS.items() if form.fullmatch(name.lower())), None)
