"""The `radvqa` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from radvqa.errors import RadvqaError

COMMANDS = {
    "demo": "ask and answer on real images that pydicom ships",
    "ask": "answer questions about an image",
    "generate": "write questions, with answers, about images",
    "export": "make a dataset or a quiz from a pairs file",
    "label": "label images by modality, plane, region and organ",
    "serve": "run the web page and HTTP API",
    "ratings": "print the scores and agreement of a rating study",
    "fetch": "download a public dataset from its publisher",
    "augment": "augment questions and images as the question-generation paper does",
    "train": "train a model",
    "evaluate": "run a model on a dataset and score it",
    "score": "score a run file",
}
_EXTRAS = {
    "serve": ("fastapi", "starlette", "uvicorn", "pydantic"),
    "dask": ("dask", "distributed"),
    "train": (
        *("torch", "torchvision", "transformers", "timm", "onnx", "gensim", "textblob"),
        *("matplotlib", "pycocoevalcap", "skimage", "sklearn", "scipy", "huggingface_hub"),
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows' code pages lack signs such as ≥.
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(words)
    except ModuleNotFoundError as error:
        extra = next((name for name, modules in _EXTRAS.items() if error.name in modules), None)
        if extra is None:
            raise
        return _fail(f"this needs the '{extra}' extra: in a checkout, run pip install \".[{extra}]\"")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        cause = error.strerror or str(error)
        return _fail(f"{error.filename}: {cause}" if error.filename else cause)
    except RadvqaError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="radvqa", description="Answer and write questions about radiology images. Not for diagnosis."
    )
    # Looked up only when asked for, since that is slow to import.
    parser.add_argument("--version", action="version", version=_version() if "--version" in words else "")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary.capitalize() + ".")
        # Importing only the chosen command keeps start-up quick.
        if words[:1] == [name]:
            command = importlib.import_module(f"radvqa.cli.{name}")
            command.add_arguments(subparser)
    args = parser.parse_args(words or ["--help"])
    return int(command.run(args) or 0)


def _version() -> str:
    from importlib.metadata import version

    from radvqa.manifest import BUNDLED, read_manifest

    return f"radvqa {version('radvqa')}, bundled model {read_manifest(BUNDLED).fingerprint}"


def _fail(message: str) -> int:
    print(f"radvqa: {message}", file=sys.stderr)
    return 1
