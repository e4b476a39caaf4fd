"""python -m modules.routes.training"""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from graph_store import TourgraphError
from modules.routes.rnet import triplets
from modules.routes.training._examples import Examples
from modules.routes.training._loop import Recipe, train
from modules.routes.training._rnet import TrainedRNet
from modules.routes.training._walk_network import WalkNetwork
from modules.routes.walks import network
from modules.services.hub import cache_dir

RECIPES = {
    "walks": Recipe(WalkNetwork, network.WEIGHTS, 10, 5e-3, generated=1.3, learns_misfits=True),
    "rnet": Recipe(TrainedRNet, triplets.WEIGHTS, 5, 4e-3, generated=0.15, learns_misfits=False),
}


def main() -> None:
    data = Path(os.environ.get("TOURGRAPH_DATA", "../shared/data")) / "routes"
    parser = argparse.ArgumentParser(description="Train the route planners.")
    parser.add_argument("--data", type=Path, default=data, help="has train.jsonl.gz and maps/")
    parser.add_argument("--only", choices=RECIPES, help="train one planner, not both")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", action="store_true", help="carry on from the last checkpoint")
    parser.add_argument("--checkpoints", type=Path, default=cache_dir() / "route-training")
    parser.add_argument("--out", type=Path, help="a folder to write to, not the package")
    args = parser.parse_args()
    examples = Examples(args.data, args.seed)
    for folder in (args.checkpoints, args.out or args.checkpoints):
        folder.mkdir(parents=True, exist_ok=True)
    for name in [args.only] if args.only else RECIPES:
        recipe = RECIPES[name]
        weights = args.out / f"{name}.safetensors" if args.out else recipe.weights
        recipe = replace(recipe, weights=weights, epochs=args.epochs or recipe.epochs)
        print(f"training {name}", flush=True)
        train(recipe, examples, args.checkpoints / f"{name}.checkpoint", args.resume, args.seed)


if __name__ == "__main__":
    try:
        main()
    except TourgraphError as error:
        sys.exit(f"error: {error}")
