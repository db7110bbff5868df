"""Leaves only the picture of each widget in the lessons, since a saved widget shows an error until it is run again."""

from pathlib import Path

import nbformat

for path in Path(__file__).resolve().parent.parent.glob("nbs/explore/*.ipynb"):
    notebook = nbformat.read(path, 4)
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    removed = [data.pop("application/vnd.jupyter.widget-view+json", None) for data in outputs]
    if notebook.metadata.pop("widgets", None) or any(removed):
        nbformat.write(notebook, path)
