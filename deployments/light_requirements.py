"""Prints the requirements, with the named extras, less those that bring CUDA or are compiled."""

import sys
import tomllib
from pathlib import Path

# silero-vad requires torch, though only its ONNX file is used.
HEAVY = ("torch", "silero-vad", "llama-cpp-python")

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for group in project["dependencies"], *(project["optional-dependencies"][e] for e in sys.argv[1:]):
    print(*(need for need in group if not need.startswith(HEAVY)), sep="\n")
