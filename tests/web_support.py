"""The web app on a free port of this machine, and plain requests to it."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from plytune.web.server import Server


class Site:
    def __init__(self, address, runs):
        self.address, self.runs = address, runs

    def request(self, method, path, body=None, headers=None):
        """The response, with its body as `content`. The path is sent as it is, with no tidying."""
        with closing(HTTPConnection(urlsplit(self.address).netloc, timeout=600)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.content = response.read()
            return response

    def ask(self, call, /, **question):
        response = self.request("POST", f"/api/{call}", json.dumps(question))
        assert response.status == 200, response.content
        return json.loads(response.content)

    def refusal(self, call, /, **question):
        return refusal(self.request("POST", f"/api/{call}", json.dumps(question)))

    def page(self, page, /, **parameters):
        return f"{self.address}#{page}?{urlencode(parameters)}"


def refusal(response):
    """Such as "404 there is no run"."""
    assert 400 <= response.status < 500, response.content
    return f"{response.status} {json.loads(response.content)['error']}"


def hurried(page):
    """Cut a page's pauses to a tenth: those before it asks for news, and those before an agent's move.

    Chromium also leaves out the moves' animations, which pages that are not hurried go through.
    """
    if page.context.browser.browser_type.name == "chromium":
        page.emulate_media(reduced_motion="reduce")
    page.add_init_script("const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 10);")
    return page


@contextmanager
def serving(runs, own_games=None):
    server = Server(runs, "127.0.0.1", 0, own_games)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield Site(server.address, runs)
    finally:
        server.stop()
        thread.join()
