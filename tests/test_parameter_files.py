"""The ready parameter files name real reports and parameters."""

import re

import pytest

from cancerhet.reporting.catalogue import notebook_folder, read_parameters, resolve_parameters


@pytest.mark.parametrize(
    "file", sorted((notebook_folder("reports") / "parameters").iterdir()), ids=lambda file: file.stem
)
def test_a_parameter_file_fits_the_report_that_it_names(file):
    report = re.search(rf"cancerhet report (\S+) --parameters \S+/{file.name}", file.read_text())[1]
    given, _ = read_parameters(file)
    assert given and given.items() <= resolve_parameters(report, given).items()
