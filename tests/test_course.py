import json
import re
from pathlib import Path

NBS = Path(__file__).resolve().parent.parent / "nbs"
CELLS = {
    path: json.loads(path.read_bytes())["cells"]
    for path in NBS.rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
}
PROSE = {
    path: "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    for path, cells in CELLS.items()
}
ROWS = re.findall(r"^\| (\d+\.\d+) \| \[.+\]\((.+)\) \| (.*) \| .+ \|$", PROSE[NBS / "index.ipynb"], re.MULTILINE)


def test_the_course_lists_every_method_notebook_once():
    methods = {path for path, text in PROSE.items() if re.search(r"^#+ Exercise", text, re.MULTILINE)}
    listed = [NBS / link for _, link, _ in ROWS]
    assert methods and methods - set(listed) == set()
    assert len(listed) == len(set(listed))


def test_a_lesson_needs_only_earlier_ones():
    earlier = set()
    for number, _, needs in ROWS:
        assert number not in earlier and set(re.findall(r"[\d.]+", needs)) <= earlier, number
        earlier.add(number)


def test_every_link_between_notebooks_resolves():
    links = [(path, link) for path, text in PROSE.items() for link in re.findall(r"\]\(([^:)#]+\.ipynb)", text)]
    assert len(links) > len(ROWS) > 0
    assert [(path.name, link) for path, link in links if not (path.parent / link).is_file()] == []


def test_widgets_are_saved_as_pictures():
    kinds = {
        kind
        for path, cells in CELLS.items()
        if path.parent.name == "explore"
        for cell in cells
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
    }
    assert "image/png" in kinds and not any("widget" in kind for kind in kinds), "Run `make export`."
