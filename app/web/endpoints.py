"""The JSON endpoints: each checks a request against a model, and answers with an object or an error."""

from collections.abc import Callable
from typing import Any, get_type_hints

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.engines.support.errors import Failure, InputError, shorten
from plytune.tuner.store.schema import Json

MAX_BODY_KB = 128
MAX_WAITING = 64


class RequestBody(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)


def endpoint(handler: Callable[[Archive, Any], Json], queue: str = "quick") -> Route:
    """Route POST /api/NAME to the handler of that name, and check the request against the type of its `body`.

    Slow requests wait in a queue of their own kind, and so never hold up the others.
    """
    model = get_type_hints(handler)["body"]

    async def respond(request: Request) -> Response:
        body = await _read_body(request, model)
        limiter: CapacityLimiter = request.app.state.queues[queue]
        if limiter.statistics().tasks_waiting >= MAX_WAITING:
            raise HTTPException(429, f"{MAX_WAITING} requests are waiting already. Try again in a moment")
        async with limiter:
            if await request.is_disconnected():  # the user has moved on, perhaps by Undo
                return Response(status_code=204)
            return JSONResponse(await run_sync(handler, request.app.state.archive, body))

    return Route(f"/api/{handler.__name__}", respond, methods=["POST"])


async def _read_body(request: Request, model: type[RequestBody]) -> RequestBody:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_KB * 1024:
            raise HTTPException(413, f"the request is larger than the limit of {MAX_BODY_KB} kB")
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the request"
        raise InputError(f"{shorten(where, 60)}: {problem['msg']}") from None


def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 404 if isinstance(error, NotFound) else 400)


UNREADABLE = (InputError, Failure, OSError)
REFUSALS = dict.fromkeys((*UNREADABLE, HTTPException, ClientDisconnect), refuse)
