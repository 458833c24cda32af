"""What a visitor does to get in."""

from tests.harness.portal import PASSWORD

NEW_PASSWORD = "seven green lamps"


def register(person, email="new@example.org", **fields):
    form = {"name": "New", "institution": "Lab", "country": "Chile", "password": PASSWORD}
    return person.post("/register", page="/register", email=email, **form | fields)


def log_in(person, email, password=PASSWORD, **fields):
    return person.post("/login", email=email, password=password, **fields)


def is_logged_in(person):
    return person.get("/account").url.path == "/account"
