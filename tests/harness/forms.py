"""Reads the forms on a page, and sends them as a browser without JavaScript would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

_NOT_TYPED = ("hidden", "submit", "file", "checkbox")


@dataclass
class Form:
    person: object
    action: str
    values: dict = field(default_factory=dict)
    # The attributes of each input, text area and list.
    inputs: list = field(default_factory=list)
    buttons: list = field(default_factory=list)

    @property
    def typed_inputs(self):
        return [each for each in self.inputs if each["type"] not in _NOT_TYPED]

    @property
    def is_sent_by_enter(self):
        """Enter in a one-line field presses the first button, unless that is disabled."""
        one_line = [each for each in self.typed_inputs if each["tag"] == "input"]
        return bool(one_line) and "disabled" not in self.buttons[0]

    def send(self, files=None, follow=True, **typed):
        data = self.values | typed
        return self.person.http.post(self.action, data=data, files=files, follow_redirects=follow)


class _Reader(HTMLParser):
    def __init__(self, person):
        super().__init__()
        self.person, self.forms, self.form, self.open_field = person, [], None, None

    def handle_starttag(self, tag, attributes):
        given = {"tag": tag, "type": tag} | dict(attributes)
        if tag == "form" and given.get("method") == "post":
            self.form = Form(self.person, given["action"])
            self.forms.append(self.form)
        elif not self.form:
            return
        elif tag == "button" or given["type"] == "submit":
            self.form.buttons.append(given)
        elif tag in ("input", "textarea", "select"):
            self._add_input(given)
        elif tag == "option":
            name = self.open_field["name"]
            if "selected" in given or name not in self.form.values:
                self.form.values[name] = given["value"]

    def _add_input(self, given):
        self.form.inputs.append(given)
        name, value = given["name"], given.get("value", "")
        if given["tag"] != "input":
            self.open_field = given
        if given["type"] in ("select", "file"):
            return
        if given["type"] in ("checkbox", "radio") and "checked" not in given:
            return
        earlier = self.form.values.get(name)
        if earlier is None:
            self.form.values[name] = value
        else:
            self.form.values[name] = (
                [*earlier, value] if isinstance(earlier, list) else [earlier, value]
            )

    def handle_data(self, text):
        if self.open_field and self.open_field["tag"] == "textarea":
            self.form.values[self.open_field["name"]] = text.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        elif tag in ("textarea", "select"):
            self.open_field = None


def forms_on(person, page):
    """`page` is an address or a response."""
    reader = _Reader(person)
    reader.feed((person.get(page) if isinstance(page, str) else page).text)
    return reader.forms


def form_on(person, page, action=None, field=None):
    """The first form with that action or that field or, without either, the page's last form."""
    forms = forms_on(person, page)
    if field:
        return next(form for form in forms if field in form.values)
    return next(form for form in forms if form.action == action) if action else forms[-1]
