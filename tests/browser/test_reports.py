"""Each default report completes, and its page shows every figure and formula with the network off."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from cancerhet.reporting.html import render_notebook

FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
BROKEN_IMAGES = "all => all.filter(image => !image.complete || !image.naturalWidth).map(image => image.alt)"
BROKEN_FORMULAS = r"""all => all
    .filter(e => !(e instanceof MathMLElement) || !e.getBoundingClientRect().width || e.textContent.includes("\\"))
    .map(e => e.textContent)"""


@pytest.mark.parametrize("name", ["subgroups", "bump-hunting", "gene-sets", "copy-number", "intercohort"])
def test_a_default_report_renders_offline(chromium, screenshots, tmp_path, name):
    out = tmp_path / "out"
    subprocess.run(
        [sys.executable, "-c", "from cancerhet.cli import main; main()", "report", name, "--out", out], check=True
    )
    alone = Path(shutil.copy(out / "report.html", tmp_path)).as_uri()
    with chromium.new_context(offline=True, viewport={"width": 1100, "height": 900}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))  # where a blocked resource shows
        page.goto(alone)
        page.screenshot(path=screenshots / f"report-{name}.png", full_page=True)
        assert [url for url in requests if not url.startswith("data:")] == [alone] and not errors

        assert page.locator("img").count() >= len(list(out.glob("figures/*.png"))) > 0
        assert not page.locator("img").evaluate_all(BROKEN_IMAGES)

        prose = [cell.source for cell in nbformat.read(out / "report.ipynb", 4).cells if cell.cell_type == "markdown"]
        assert page.locator("math").count() >= sum(len(FORMULA.findall(text)) for text in prose)
        assert not page.locator("math").evaluate_all(BROKEN_FORMULAS)
        assert not re.findall(r"\$\$|\\[a-z]{3,}|Traceback|Warning:", page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."


def test_a_formula_is_typeset_offline(chromium):
    cell = nbformat.v4.new_markdown_cell("# Title\n\nOf $B$ shuffles:\n\n$$p = \\frac{1 + b}{1 + B}$$")
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.set_content(render_notebook({"cells": [cell]}))
        above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
        assert page.locator("math").count() == 2 and above["y"] + above["height"] <= below["y"]
