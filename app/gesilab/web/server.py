"""Running the application under Uvicorn."""

import gc
import logging
import socket

import uvicorn

from gesilab.errors import Refusal
from gesilab.store.store import Store
from gesilab.web.app import create_app

log = logging.getLogger(__name__)

# A proxy must be the one to close an idle connection, or it may send a request down one that is closing and
# answer 502. Caddy keeps them for 2 minutes.
KEEP_ALIVE_S = 150


def listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a second start fails before it touches any data."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port or --host."
        ) from error


def serve(store: Store, listening: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        create_app(store),
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=3,
        backlog=2048,
    )
    log.info("Serving on port %s with %s", listening.getsockname()[1], store.database.engine.name)
    gc.freeze()  # a collection that went through all the libraries would stall every listener
    uvicorn.Server(config).run(sockets=[listening])
