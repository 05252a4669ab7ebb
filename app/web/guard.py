"""Middleware that refuses other sites, since any page that the user has open can send requests to a local port."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plytune.engines.support.errors import shorten

SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_our_name(host_header: str, listening_on: str) -> bool:
    """Whether the Host header names this server. A site can point its own name here, but not pose as an address."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        if is_loopback(listening_on):
            return is_loopback(name)
        return name in ("localhost", listening_on.lower(), socket.gethostname().lower()) or bool(ip_address(name))
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, listening_on: str) -> None:
        self.app, self.listening_on = app, listening_on

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Headers(scope=scope))
        await (JSONResponse({"error": refusal}, 403) if refusal else self.app)(scope, receive, send_safely)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not is_our_name(host, self.listening_on):
            return f"the Host {shorten(host, 80)!r} is not this server. Use the address that `plytune serve` printed"
        if origin is not None and origin != f"http://{host}":
            return f"the Origin {shorten(origin, 80)!r} is another site, and only plytune's own pages may call"
        return None
