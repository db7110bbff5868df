"""What a report shows inside a fold stays in it, as text, and is saved all the same, by whichever process."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from cancerhet.reporting import runner
from cancerhet.reporting.figure_files import MOST_WAITING, hand_over, render, render_next
from cancerhet.reporting.page import Page


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr("cancerhet.reporting.page.display", lambda output: outputs.append(output.data))
    return outputs


def test_a_fold_is_one_output_and_its_files_are_saved(shown, tmp_path):
    page = Page(tmp_path)
    with page.folded("<b>Detail</b>"):
        page.table(pd.DataFrame({"p": [0.5]}), "numbers")
        with page.folded("Deeper"):
            page.figure(plt.subplots(figsize=(1, 1))[1], "picture")
    page.say("After.")
    fold, after = shown
    assert fold.startswith("<details><summary>&lt;b&gt;Detail") and fold.endswith("</details></details>")
    assert fold.index("<table") < fold.index("Deeper") < fold.index("<img") and "After." in after
    assert {path.name for path in tmp_path.glob("*/*")} == {"numbers.tsv", "picture.png", "picture.pdf"}


def test_an_empty_fold_is_left_out(shown):
    page = Page()
    with page.folded("Nothing"):
        page.say("")
    assert not shown


def small_figure():
    figure = Figure(figsize=(2, 1), layout="constrained")
    figure.add_subplot(title="AVATAR office").plot([0, 1])
    return figure


def test_the_text_of_a_pdf_is_truetype(tmp_path):
    render(small_figure(), tmp_path / "a.pdf")
    [page] = PdfReader(tmp_path / "a.pdf").pages
    assert "AVATAR" in page.extract_text().replace(" ", "")
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font.get_object()["/DescendantFonts"][0].get_object()["/FontDescriptor"]


def test_a_figure_is_rendered_with_the_settings_of_the_kernel(tmp_path):
    with plt.rc_context({"savefig.facecolor": "red"}):
        expected = render(small_figure())
        ticket = hand_over(small_figure(), None, tmp_path)
    assert render_next(tmp_path) == {ticket: expected}
    assert render_next(tmp_path) == {}


def test_a_figure_that_cannot_be_handed_over_is_rendered_at_once(tmp_path):
    figure = small_figure()
    figure.axes[0].xaxis.set_major_formatter(lambda value, place: "tick")
    assert hand_over(figure, None, tmp_path).startswith(b"\x89PNG")
    rendered = [hand_over(Figure(), None, tmp_path) for _ in range(MOST_WAITING)]
    rendered.append(hand_over(small_figure(), None, tmp_path))
    assert [png.startswith(b"\x89PNG") for png in rendered] == [False] * MOST_WAITING + [True]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported_for_a_figure_that_was_handed_over(tmp_path):
    (tmp_path / "a.png").symlink_to("/dev/full")
    hand_over(small_figure(), tmp_path / "a.pdf", tmp_path)
    with pytest.raises(runner.ReportError, match="could not be written"), runner._needing_room(tmp_path):
        runner._render_one("subgroups", tmp_path, {})
