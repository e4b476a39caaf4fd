"""Reports as single HTML files, which need no network and run no script."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from graph_store import write_private

__all__ = ["as_image", "new_plot", "write_report"]


def write_report(file: Path, package: str, template: str, **values: Any) -> None:
    """`template` lies in `package` and extends `page.html`. All values are escaped."""
    loader = ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    write_private(file, pages.get_template(template).render(values).encode(errors="replace"))


def new_plot(height: float = 3.0) -> Any:
    """Matplotlib axes. Sizes are in inches."""
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams["text.parse_math"] = False  # A name with a $ in it is no formula.
    axes = Figure((7.0, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_image(axes: Any) -> str:
    """The plot as the `src` of an `img`."""
    drawing = io.BytesIO()
    axes.figure.savefig(drawing, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
