"""textual-serve's server, open to its own page alone, and to so many visitors."""

from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from textual_serve.server import Server, to_int
from yarl import URL

from td_tui.cli.output import echo
from td_tui.explain.text import say
from td_tui.problems import bad
from td_tui.tui.guest import LARGEST_WINDOW


class GuardedServer(Server):
    def __init__(
        self, command: str, host: str, port: int, public_urls: Sequence[str], most: int
    ) -> None:
        super().__init__(command, host, port, "td-tui", templates_path=Path(__file__).parent)
        self._proxies = [_address(url) for url in public_urls]
        for url, address in zip(public_urls, self._proxies, strict=True):
            if address.scheme not in ("http", "https") or not address.host:
                raise bad("not_a_url", "--public-url", given=url)
        self._most, self._visitors = most, 0

    async def on_startup(self, app: web.Application) -> None:
        echo([say("cli.serving", url=self._proxies[0] if self._proxies else self.public_url)])

    async def _make_app(self) -> web.Application:
        app = await super()._make_app()

        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._admit(request)
            return await handler(request)

        async def forbid_frames(_: web.Request, response: web.StreamResponse) -> None:
            """Or another site could start apps through our own page."""
            response.headers["Content-Security-Policy"] = "frame-ancestors 'self'"

        app.middlewares.append(guard)
        app.on_response_prepare.append(forbid_frames)
        return app

    def _admit(self, request: web.Request) -> None:
        """A browser names the asking page in Origin, and the name that it looked up in Host."""
        asked = _address(f"{request.scheme}://{request.headers.get('Host', '')}")
        is_proxys = any(asked.host == proxy.host for proxy in self._proxies)
        if _is_loopback(self.host) and not (_is_loopback(asked.host) or is_proxys):
            raise web.HTTPForbidden(text=say("cli.foreign_page"))
        if (origin := request.headers.get("Origin")) is not None:
            ours = {_site(one) for one in (asked, *self._proxies) if one.host}
            if _site(_address(origin)) not in ours:
                raise web.HTTPForbidden(text=say("cli.foreign_page"))
        if request.path in ("/", "/ws") and self._visitors >= self._most:
            raise web.HTTPServiceUnavailable(text=say("cli.full", most=self._most))

    async def handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        asked = (to_int(request.query.get(side, ""), usual) for side, usual in _USUAL_SIZE.items())
        size = (max(min(pair), 1) for pair in zip(asked, LARGEST_WINDOW, strict=True))
        url = request.rel_url.with_query(dict(zip(_USUAL_SIZE, size, strict=True)))
        self._visitors += 1
        try:
            return await super().handle_websocket(request.clone(rel_url=url))
        finally:
            self._visitors -= 1


_USUAL_SIZE = {"width": 80, "height": 24}


def _address(text: str) -> URL:
    try:
        return URL(text)
    except ValueError:
        return URL()


def _site(address: URL) -> tuple[object, ...]:
    return address.scheme, address.host, address.port


def _is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return f".{host}".lower().endswith(".localhost")
