"""The web app put together, and the server that runs it."""

import mimetypes
import re
import socket
import threading
import webbrowser
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import uvicorn
from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.archive.overview import heat_map_image
from plytune.analysis.replay import replay_games
from plytune.engines.support.errors import InputError, check_range, log
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.model import Config
from plytune.tuner.store.folder import Folder, holds_job
from plytune.web import browsing, playing
from plytune.web.endpoints import REFUSALS
from plytune.web.guard import Guard, is_loopback

STATIC = Path(__file__).with_name("static")
QUEUE_WORKERS = {"quick": 8, "search": 4, "compile": 3, "diagnosis": 1, "games": 2}
# A run folder may come from anyone, so its report gets no script, no network and an origin of its own.
REPORT_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report(request: Request) -> Response:
    file = request.app.state.archive.run(request.query_params.get("run", "")).report_file
    if not file.is_file():
        raise NotFound("this run has no report yet. Make one with `plytune report`")
    return FileResponse(file, headers={"Content-Security-Policy": REPORT_POLICY})


async def plot(request: Request) -> Response:
    """An image: one that a study or a comparison has written, or the heat map of a run's table."""
    archive = request.app.state.archive
    folder, name, table = (request.query_params.get(key, "") for key in ("folder", "name", "table"))
    if re.fullmatch("[0-9]{1,4}", table):
        queue = request.app.state.queues["diagnosis"]
        image = await run_sync(heat_map_image, archive.run(folder), int(table), limiter=queue)
        return Response(image, media_type="image/png")
    file = archive.folder(folder).path / f"{name}.png"
    if not (re.fullmatch("[a-z_]{1,40}", name) and file.is_file()):
        raise NotFound("there is no such plot")
    return FileResponse(file, media_type="image/png")


async def games(request: Request) -> Response:
    """A file of stored games, as `plytune replay` prints them: one by its number, or all."""
    name, choice = (request.query_params.get(key, "") for key in ("folder", "game"))

    def transcript() -> Response:
        folder = request.app.state.archive.folder(name)
        replays = replay_games(folder, [choice])
        file = f"{folder.path.name}-{choice}.{replays.games[0].game.rules.transcript_suffix}"
        saved_as = f"attachment; filename*=utf-8''{quote(file, safe='')}"
        return PlainTextResponse(replays.text(), headers={"Content-Disposition": saved_as})

    return await run_sync(transcript, limiter=request.app.state.queues["games"])


def web_app(runs: Path, host: str, own_games: Mapping[str, Config] | None = None) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # a browser refuses a module of any other type
    app = Starlette(
        routes=[
            Route("/", lambda request: FileResponse(STATIC / "index.html")),
            Route("/report", report),
            Route("/plot", plot),
            Route("/games", games),
            *playing.ROUTES,
            *browsing.ROUTES,
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[Middleware(Guard, listening_on=host)],
        exception_handlers=REFUSALS,
    )
    app.state.archive = Archive(runs, own_games or {})
    app.state.queues = {name: CapacityLimiter(size) for name, size in QUEUE_WORKERS.items()}
    return app


class Server:
    """The web server. It listens from the moment it is made, so its address can be opened before `run` is called."""

    def __init__(self, runs: Path, host: str, port: int, own_games: Mapping[str, Config] | None = None) -> None:
        check_range("--port", port, 0, 65535)
        is_ipv6 = ":" in host
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
        except (OSError, TypeError) as error:
            raise InputError(
                f"cannot listen on {host}, port {port}: {error}. Choose another --port or --host"
            ) from None
        reachable = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if is_ipv6 else host)
        self.address = f"http://{reachable}:{self._socket.getsockname()[1]}/"
        settings = uvicorn.Config(web_app(runs, host, own_games), log_level="warning", lifespan="off", ws="none")
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def by_scene_name(configs: Sequence[Config]) -> dict[str, Config]:
    """The user's games among these. Their code is loaded now, so that a fault shows before the page does."""
    found: dict[str, Config] = {}
    for config in configs:
        game = config.game
        if game.is_built_in:
            continue
        if game.rules.replay_scene():
            log.warning("Games of %s are replayed without a config, and cannot be played here.", game.label)
            continue
        log.warning("This runs the code of your game %s, for anyone who can open the page.", game.label)
        with game.running_uncompiled():
            scene = game.rules.scene()
            game.rules.has_chance()  # which is remembered for the catalogue
        if scene is None:
            raise InputError(f"{game.label} is not played by plytune's search, which the browser needs")
        if scene.name in found:
            raise InputError(f"two of the games are called {game.label}. Serve them one at a time")
        found[scene.name] = config
    return found


def serve(runs: Path | None, host: str, port: int, open_browser: bool, configs: Sequence[str] = ()) -> None:
    if runs and not runs.is_dir():
        raise InputError(f"--runs {runs}: there is no such folder")
    if runs and holds_job(runs):
        raise InputError(f"--runs {runs} is a single {Folder(runs).kind()}. Name the folder that holds it")
    if not host.strip():
        raise InputError("--host is empty. Name an address, such as 127.0.0.1")
    server = Server(runs or Path("runs"), host, port, by_scene_name([load_config(config) for config in configs]))
    if not is_loopback(host):
        log.warning("There is no password: anyone who can reach this machine can read the runs and use its processor.")
    print(f"plytune is at {server.address} (Ctrl-C stops it)", flush=True)
    if open_browser:  # on a thread, since a browser in the terminal keeps it until it quits
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
