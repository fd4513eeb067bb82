"""The part of `radvqa evaluate` that reaches a model at an address."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from radvqa.cli.paper_options import positive
from radvqa.datasets import Dataset
from radvqa.errors import ModelError
from radvqa.protocols import VqaModel

MAX_CONCURRENCY = 64
_PASSED_ON = ("instruction", "max_tokens", "concurrency", "send_flagged")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a model at an address (its key is read from RADVQA_API_KEY)")
    group.add_argument("--model-name", metavar="NAME", help="needed where the address serves several")
    group.add_argument(
        "--instruction", metavar="TEXT", help="follows each question (default: asks for a phrase)"
    )
    group.add_argument("--max-tokens", metavar="N", type=positive, help="(default: the server's)")
    group.add_argument("--concurrency", metavar="N", type=positive, help="requests at once (default: 4)")
    group.add_argument(
        "--send-flagged", action="store_const", const=True, help="also send images that may show a name"
    )
    group.add_argument(
        "--restart", action="store_const", const=True, help="drop the replies of an interrupted run"
    )


def is_address(model: str | None) -> bool:
    return model is not None and model.lower().startswith(("http://", "https://"))


def refuse_options(args: argparse.Namespace) -> None:
    for name in ("model_name", "restart", *_PASSED_ON):
        if vars(args)[name] is not None:
            raise ModelError(
                f"--{name.replace('_', '-')} is for a --model that begins with http:// or https://"
            )


@contextmanager
def connected(args: argparse.Namespace, dataset: Dataset) -> Iterator[VqaModel]:
    """Its replies are kept until the block ends without an error."""
    from radvqa.evaluation.remote import RemoteModel

    options = {name: vars(args)[name] for name in _PASSED_ON if vars(args)[name] is not None}
    if options.get("concurrency", 1) > MAX_CONCURRENCY:
        raise ModelError(f"--concurrency must be at most {MAX_CONCURRENCY}")
    key = os.environ.get("RADVQA_API_KEY")
    model = RemoteModel(args.model, args.model_name, dataset=dataset.name, key=key, **options)
    if args.restart:
        model.replies.discard()
    if count := model.replies.resumed:
        print(f"Going on from {count:,} replies of an interrupted run; --restart drops them", file=sys.stderr)
    yield model
    model.replies.discard()
