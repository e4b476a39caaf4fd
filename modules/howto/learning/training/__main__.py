"""Makes the adapter that ships with tourgraph, from the model-written examples alone."""

import argparse
from functools import partial
from pathlib import Path

from modules.howto.learning._model import ADAPTER, SHIPPED
from modules.howto.learning.training.examples import variations
from modules.howto.learning.training.trainer import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--output", type=Path, default=SHIPPED / ADAPTER)
parser.add_argument("--seconds", type=float, default=720, help="of processor time")
arguments = parser.parse_args()
train(variations(0), None, arguments.output, arguments.seconds, partial(print, flush=True))
