"""Which passwords are allowed, and how they are stored."""

import secrets
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.core.actor import Actor
from app.core.errors import Invalid
from app.core.site import Db
from app.core.throttle import Throttle
from app.models.accounts import User

SHORTEST, LONGEST = 8, 256
# OWASP's Argon2id setting with the least memory per login that needs only two passes.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
# The allocator keeps a hash's memory for the thread that used it, so few threads may hash.
_hashing = ThreadPoolExecutor(2, thread_name_prefix="password")
_SITE_WORDS = ["fera", "fera2011", "gemep", "portal", "challenge"]
_CONFIRMATIONS = Throttle("password confirmation", limit=10, minutes=15)


def require_strong(password: str, *personal: str) -> None:
    # Its word lists take 10 MB, and most processes never need them.
    from zxcvbn import zxcvbn

    if not SHORTEST <= len(password) <= LONGEST:
        raise Invalid(f"Use a password of {SHORTEST} to {LONGEST} characters.", "password")
    if zxcvbn(password[:40], [*personal, *_SITE_WORDS])["score"] < 2:
        raise Invalid(
            "This password is too common or too easy to guess. Try a few unrelated words.",
            "password",
        )


def hash_of(password: str) -> str:
    return _hashing.submit(_hasher.hash, _normalised(password)).result()


def hash_new(password: str, *personal: str) -> str:
    require_strong(password, *personal)
    return hash_of(password)


def matches(user: User | None, password: str) -> bool:
    """Checks a password. This takes as long without an account as with one."""
    stored = user.password_hash if user else ""
    try:
        return _hashing.submit(_hasher.verify, stored or _decoy(), _normalised(password)).result()
    except VerificationError:
        return False


def confirm(db: Db, actor: Actor, password: str, field: str = "password") -> None:
    """Checks the password before a sensitive change, in case the session is in other hands."""
    user = db.find(User, actor.user_id)
    # With the hash in the key, a reset starts the count afresh.
    who = f"{user.id} {user.password_hash}"
    _CONFIRMATIONS.count(db, who)
    if not matches(user, password):
        raise Invalid("That is not your current password.", field)
    _CONFIRMATIONS.forgive(db, who)


def _normalised(password: str) -> str:
    return unicodedata.normalize("NFC", password)


@cache
def _decoy() -> str:
    return hash_of(secrets.token_hex())
