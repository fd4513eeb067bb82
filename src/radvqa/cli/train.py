"""`radvqa train RECIPE DATASET... --out DIR`. Each recipe's options live in a module of its own."""

import argparse
from pathlib import Path

from radvqa.cli import train_adapt, train_default, train_paper_vqa, train_paper_vqg

RECIPES = {
    "default": train_default,
    "adapt": train_adapt,
    "paper-vqa": train_paper_vqa,
    "paper-vqg": train_paper_vqg,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    recipes = parser.add_subparsers(dest="recipe", metavar="RECIPE", required=True)
    for name, module in RECIPES.items():
        recipe = recipes.add_parser(name, help=module.__doc__, description=module.__doc__)
        recipe.add_argument("datasets", nargs="+", metavar="DATASET", help="a fetched name, folder or table")
        recipe.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="the model folder to write"
        )
        recipe.add_argument("--seed", type=int, default=0)
        recipe.add_argument("--device", default="cpu", help="cpu (the default), cuda or mps")
        module.add_arguments(recipe)


def run(args: argparse.Namespace) -> None:
    RECIPES[args.recipe].run(args)
