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
    parser.add_argument(
        "--host", default="127.0.0.1", help="on any address but loopback, every route needs the token"
    )
    parser.add_argument(
        "--token",
        default=os.environ.get("RADVQA_TOKEN"),
        help="your own token, which every route needs; better set RADVQA_TOKEN, which others cannot list",
    )
    parser.add_argument(
        "--model", metavar="DIR", help="a trained model's folder, in place of the bundled one"
    )
    parser.add_argument(
        "--pairs", metavar="FILE", type=Path, action="append", default=[], help="open a pairs file for review"
    )
    parser.add_argument(
        "--keep-text", action="store_true", help="don't black out text in downloads and rating studies"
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
    from radvqa.server.access import is_loopback
    from radvqa.server.app import create_app, http_server, listen
    from radvqa.server.intake import open_pairs_file
    from radvqa.server.pictures import Pictures
    from radvqa.server.reviews import Reviews
    from radvqa.server.schema import new_secret

    if args.token and not (len(args.token) >= _SHORTEST_TOKEN and all("!" <= c <= "~" for c in args.token)):
        raise RadvqaError(f"a token is {_SHORTEST_TOKEN} or more ASCII characters, with no spaces")
    try:
        listener = listen(args.host, args.port)
    except (OSError, OverflowError) as error:
        raise RadvqaError(f"cannot listen on {args.host}, port {args.port}: {error}") from None
    with listener:
        model, database = radvqa.load(args.model), Database(args.database)
        for path in args.pairs:
            for problem in open_pairs_file(Reviews(database), Pictures(database), path):
                print(f"radvqa: {problem}", file=sys.stderr)
        token = args.token or new_secret()
        open_asking = not args.token and is_loopback(args.host)
        app = create_app(model, database, token, open_asking=open_asking, keep_text=args.keep_text)
        host = f"[{args.host}]" if ":" in args.host else args.host
        # A token of the user's own outlives the server, so it stays out of terminals and logs.
        page = ("" if args.token else f"?token={token}") + ("#review" if args.pairs else "")
        print(f"Serving on http://{host}:{listener.getsockname()[1]}/{page}  (Ctrl-C stops it)")
        print(f"Reviews and ratings are kept in {database.path}", flush=True)
        http_server(app).run([listener])
