"""`radvqa serve`"""

import argparse
import os
import sys
from pathlib import Path

from radvqa.errors import RadvqaError
from radvqa.server.database import Database, default_path

_SHORTEST_TOKEN = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="any address but loopback needs a token")
    parser.add_argument(
        "--token",
        default=os.environ.get("RADVQA_TOKEN"),
        help="a secret that clients must send; better set RADVQA_TOKEN, which other users cannot list",
    )
    parser.add_argument(
        "--model", metavar="DIR", help="a trained model's folder, in place of the bundled one"
    )
    parser.add_argument(
        "--pairs", metavar="FILE", type=Path, action="append", default=[], help="open a pairs file for review"
    )
    add_database_option(parser)


def add_database_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--database",
        metavar="FILE",
        type=Path,
        default=default_path(),
        help="where reviews and ratings are kept (default %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    import radvqa
    from radvqa.server.app import create_app, http_server, listen
    from radvqa.server.guard import is_loopback
    from radvqa.server.intake import open_pairs_file
    from radvqa.server.reviews import Reviews

    if not args.token and not is_loopback(args.host):
        raise RadvqaError(
            f"--host {args.host} is open to other machines, so it needs a token: set RADVQA_TOKEN"
        )
    if args.token and not (len(args.token) >= _SHORTEST_TOKEN and all("!" <= c <= "~" for c in args.token)):
        raise RadvqaError(f"a token is {_SHORTEST_TOKEN} or more ASCII characters, with no spaces")
    try:
        listener = listen(args.host, args.port)
    except (OSError, OverflowError) as error:
        raise RadvqaError(f"cannot listen on {args.host}, port {args.port}: {error}") from None
    with listener:
        model, database = radvqa.load(args.model), Database(args.database)
        for path in args.pairs:
            for problem in open_pairs_file(Reviews(database), path):
                print(f"radvqa: {problem}", file=sys.stderr)
        server = http_server(create_app(model, database, args.token))
        host = f"[{args.host}]" if ":" in args.host else args.host
        page = "#review" if args.pairs else ""
        print(f"Serving on http://{host}:{listener.getsockname()[1]}/{page}  (Ctrl-C stops it)")
        print(f"Reviews and ratings are kept in {database.path}", flush=True)
        server.run([listener])
