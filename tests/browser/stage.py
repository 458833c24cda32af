"""One served portal, and the browsers that people visit it with."""

from tests.browser.visitor import Visitor


class Stage:
    def __init__(self, browser, portal):
        self.browser, self.portal, self.visitors = browser, portal, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for visitor in self.visitors:
            visitor.page.context.close()
        assert [error for visitor in self.visitors for error in visitor.errors] == []

    def guest(self, **options):
        """A browser of its own. The options are those of a Playwright context."""
        context = self.browser.new_context(base_url=self.portal.settings.public_url, **options)
        self.visitors.append(Visitor(context.new_page()))
        return self.visitors[-1]

    def logged_in(self, person, **options):
        """Continues the session of one of the harness's people in a browser."""
        visitor, url = self.guest(**options), self.portal.settings.public_url
        session = person.http.cookies["fera_session"]
        visitor.page.context.add_cookies([{"name": "fera_session", "value": session, "url": url}])
        return visitor
