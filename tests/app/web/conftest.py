import re

import pytest

from tests.app.web.busy_portal import clips_and_sheet, other_training_set
from tests.harness.data import PDF, emotions


@pytest.fixture
def cast(portal):
    """People in each role, and a record of each kind that belongs to the owner."""
    organiser, owner = portal.organiser(), portal.person("owner", approved=False)
    people = {"anonymous": portal.guest(), "owner": owner, "admin": organiser}
    people |= {role: portal.person(role, approved=False) for role in ("pending", "revoked")}
    for role in ("owner", "pending", "revoked"):
        people[role].do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    organiser.do("/admin/agreements/approve", ids=[1, 3])
    organiser.do("/admin/agreements/3/revoked", reason="Left academia")
    organiser.do("/admin/c/fera2011/pages", title="Rules", body="Be fair")
    organiser.do("/admin/c/fera2011/tracks/emotion/quoted", name="Quoted", score=0.5)
    people["other"], host = portal.person("other"), portal.person("host")
    people["organiser"] = portal.organiser_of("fera2011", "chair")
    organiser.do("/admin/new", name="Rival", slug="rival", tracks=["emotion"])
    people["rival"] = portal.organiser_of("rival", "rival")
    organiser.do("/admin/c/fera2011/agreements/paper", email=people["rival"].email)
    people["organiser"].do("/admin/c/fera2011/agreements/paper", email="posted@example.org")
    host.do("/c/fera2011/team", name="Hosts")
    host.do("/c/fera2011/team/invitations", email=owner.email)
    owner.scored(emotions(1))
    owner.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(2))})
    owner.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
    grant = {"round": "au/benchmark", "reason": "A fault"}
    organiser.do(f"/admin/c/fera2011/participants/{host.id}/grant", **grant)
    organiser.do("/admin/c/fera2011/extras/files", {"file": ("kit.py", b"print()")})
    baseline = {"file": ("b.zip", emotions(9))}
    organiser.do("/admin/c/fera2011/tracks/emotion/references", baseline, name="Baseline")
    replacing = {"train": ("other.zip", other_training_set())}
    assert organiser.post("/admin/c/fera2011/data/emotion", replacing).url.path.endswith("/jobs/1")
    organiser.do("/admin/c/fera2011/prepare", clips_and_sheet())
    spare = re.findall(r"/credentials/(\d+)/", owner.get("/account").text)[0]
    owner.token = re.search(r"fera_\w{48}", owner.do("/account/tokens", label="New").text)[0]
    return people, {"credential_id": spare, "user_id": host.id, "reference_id": 2}
