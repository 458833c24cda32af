"""What an installation already holds that a new split has to respect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.challenges.lookup import tracks_of
from app.challenges.stored_sets import has_data
from app.core.site import Db
from app.datasets.identities import Identity
from app.datasets.known_sets import KnownSet, hidden_sets, open_sets, served_sets
from app.models.challenges import MAIN_TEST_SET, Challenge
from app.preparing.clips import Clip
from app.preparing.splitting import Bound
from app.preparing.tracks import SheetTrack


@dataclass(frozen=True)
class Surroundings:
    # The tracks of the challenge that is to be filled, by their ids.
    tracks: Mapping[int, SheetTrack] = field(default_factory=dict)
    public: Sequence[KnownSet] = ()
    hidden: Sequence[KnownSet] = ()

    def bound(self, track: SheetTrack, identities: Mapping[Clip, Identity]) -> Bound:
        """Finds the clips that other data settles. The sets that are being replaced settle none."""
        clips = {clip.path.as_posix(): clip for clip in identities}
        ours = KnownSet("", track.rules.classes, {n: identities[c] for n, c in clips.items()})
        own = [id_ for id_, each in self.tracks.items() if each.slug == track.slug]

        def among(sets: Sequence[KnownSet], replaced: str) -> set[Clip]:
            kept = [each for each in sets if not (each.track_id in own and each.name == replaced)]
            return {clips[name] for each in kept for name in ours.given_away_by(each)}

        return Bound(among(self.public, "train"), among(self.hidden, MAIN_TEST_SET))


def surroundings_of(db: Db, challenge: Challenge | None) -> Surroundings:
    """Without a challenge, it is unknown which sets will be replaced, so only the served count."""
    if not challenge:
        return Surroundings(public=served_sets(db))
    tracks = {
        track.id: SheetTrack(track.slug, track.rules, has_data=has_data(db, track))
        for track in tracks_of(db, challenge)
    }
    return Surroundings(tracks, [*served_sets(db), *open_sets(db)], hidden_sets(db))
