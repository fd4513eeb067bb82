"""The options that choose what is shown of an image, shared by every command that reads one."""

import argparse
from pathlib import Path

from radvqa.errors import ImageError
from radvqa.images import AXES, WINDOWS, Scan, Window, parse_window, read_image


def add_image_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to show of an image")
    group.add_argument("--slice", type=int, metavar="N", help="counted from 0 (default: the middle one)")
    group.add_argument("--axis", type=str.lower, choices=AXES, help="the direction to cut a NIfTI volume in")
    group.add_argument(
        "--window",
        type=_window,
        help=f"a CT preset ({', '.join(WINDOWS)}) or CENTRE,WIDTH, as in --window=-600,1500",
    )


def read_with_options(path: str | Path, args: argparse.Namespace) -> Scan:
    return read_image(path, slice=args.slice, axis=args.axis, window=args.window)


def _window(text: str) -> Window:
    try:
        return parse_window(text)
    except ImageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
