"""Uses pages as a person does: by their labels, roles and words."""

import re
from pathlib import Path

from playwright.sync_api import expect

# Generous, since they only bound how long a failure takes on a busy machine.
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


def file_of(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


class Visitor:
    """`within` narrows a search to one part of the page, such as a `card`."""

    def __init__(self, page):
        self.page, self.errors, self._refusals = page, [], set()
        page.set_default_timeout(PATIENCE_MS)
        page.on("response", self._note_response)
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _note_response(self, response):
        if response.request.is_navigation_request() and 400 <= response.status < 500:
            self._refusals.add(response.url)

    def _note_message(self, message):
        # Chromium logs a refused form or a missing page, which tests ask for, as a failed load.
        is_refusal = message.location["url"] in self._refusals and "status of 4" in message.text
        if message.type == "error" and not is_refusal:
            self.errors.append(f"{self.page.url}: {message.text}")

    def open(self, path):
        return self.page.goto(path)

    def find(self, role, name, within=None):
        return (within or self.page).get_by_role(role, name=name, exact=True)

    def field(self, label, within=None):
        return (within or self.page).get_by_label(label, exact=True)

    def card(self, heading):
        title = self.page.get_by_role("heading", name=re.compile(f"^{re.escape(heading)}"))
        return self.page.locator(".card").filter(has=title)

    def follow(self, *links, within=None):
        for name in links:
            with self.page.expect_navigation():
                self.find("link", name, within).first.click()

    def press(self, button, within=None):
        with self.page.expect_navigation():
            self.find("button", button, within).click()

    def send(self, button, values, within=None):
        """Fills a form by its labels, and sends it."""
        for label, value in values.items():
            field = self.field(label, within)
            if not isinstance(value, str):
                field.set_input_files(value)
            elif field.locator("option").count():
                field.select_option(label=value)
            else:
                field.fill(value)
        self.press(button, within)

    def insist(self, action, within=None):
        """Does something that asks for a second click."""
        (within or self.page).get_by_text(f"{action}…").click()
        self.press(f"Yes, {action[0].lower()}{action[1:]}", within)

    def agree(self, button, within=None):
        """Presses a button, and agrees to the consequences that the portal then lists."""
        self.press(button, within)
        self.press("Yes, go ahead")

    def pick(self, label, files):
        """With JavaScript, picking predictions sends them for the check."""
        with self.page.expect_navigation():
            self.field(label).set_input_files(files)

    def download(self, link, within=None):
        with self.page.expect_download() as started:
            self.find("link", link, within).click()
        return Path(started.value.path()).read_bytes()

    def sees(self, *texts, within=None):
        for text in texts:
            expect(within or self.page.locator("body")).to_contain_text(text, use_inner_text=True)

    def lacks(self, text):
        expect(self.page.locator("body")).not_to_contain_text(text)

    def table(self, name, within=None):
        """Each row below the headings, as the first line of each cell."""
        table = self.find("group", name, within)
        expect(table).to_be_visible()
        return table.locator("tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(c => c.innerText.split('\\n')[0].trim()))"
        )
