"""Each default report completes, and its page shows every figure and formula with the network off."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
BROKEN_IMAGES = "all => all.filter(image => !image.complete || !image.naturalWidth).map(image => image.alt)"
BROKEN_FORMULAS = r"""all => all
    .filter(e => !(e instanceof MathMLElement) || !e.getBoundingClientRect().width || e.textContent.includes("\\"))
    .map(e => e.textContent)"""
# An exponent is raised, and a denominator or an index lowered. As plain text they would all share one line.
SECOND_PART_IS_IN_PLACE = """all => all.map(e => {
    const [first, second] = [...e.children].map(part => part.getBoundingClientRect());
    if (e.localName == "mfrac") return first.bottom <= second.top;
    return e.localName == "msub" ? second.bottom > first.bottom : second.bottom < first.bottom;
})"""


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
        page.locator("details").evaluate_all("all => all.forEach(fold => fold.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [alone] and not errors

        assert page.locator("img").count() >= len(list(out.glob("figures/*.png"))) > 0
        assert not page.locator("img").evaluate_all(BROKEN_IMAGES)

        prose = [cell.source for cell in nbformat.read(out / "report.ipynb", 4).cells if cell.cell_type == "markdown"]
        formulas = [formula for text in prose for formula in FORMULA.findall(text)]
        assert page.locator("math").count() >= len(formulas) > 0
        assert not page.locator("math").evaluate_all(BROKEN_FORMULAS)
        typeset = page.locator("mfrac, msub, msup").evaluate_all(SECOND_PART_IS_IN_PLACE)
        assert typeset and all(typeset)
        assert not re.findall(r"\$\$|\\[a-z]{3,}|Traceback|Warning:", page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."
