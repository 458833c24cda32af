"""Fetches everything that someone can read, to show what is and is not in it."""

import re

from tests.harness.portal import without_nonces

_SESSION_BOUND = re.compile(r'name="_csrf" value="\w+"')


def everything_readable(portal, person, tracks=("au", "emotion"), queries=("classes=true",)):
    """Gives the reply of every GET route, for each choice of its parameters that might exist."""
    choices = {
        "slug": ["fera2011"],
        "track": tracks,
        "split": ["train", "test"],
        "table": ["leaderboard", "classes"],
        "form": ["csv", "json", "tex"],
    }
    replies = {}
    for route in portal.app.routes:
        if "GET" not in route.methods:
            continue
        paths = [route.path]
        if route.path.endswith("{track}/leaderboard"):
            paths += [f"{route.path}?{query}" for query in queries]
        for name in re.findall(r"{(\w+)}", route.path):
            values = choices.get(name, ["1", "2"])
            paths = [path.replace(f"{{{name}}}", value) for path in paths for value in values]
        replies |= {path: person.api("GET", path) for path in paths}
    del replies["/account/two-step"]  # it makes up a new secret
    return replies


def comparable(replies):
    """Keeps each reply's status, headers and bytes, but for what is random in a form."""
    return {
        key: (
            reply.status_code,
            dict(reply.headers),
            _SESSION_BOUND.sub("", without_nonces(reply.content.decode("latin-1"))),
        )
        for key, reply in replies.items()
    }


def differences(ours, theirs):
    assert ours.keys() == theirs.keys()
    return [key for key in ours if ours[key] != theirs[key]]
