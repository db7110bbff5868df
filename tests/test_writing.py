"""Table files read back as they were meant, in R, pandas and spreadsheets."""

from io import StringIO

import pandas as pd

from cancerhet.data.writing import write_table


def test_booleans_are_written_as_r_reads_them():
    table = pd.DataFrame(
        {
            "plain": [True, False],
            "nullable": pd.array([None, True], "boolean"),
            "mixed": [False, None],
            "text": ["True", "=1"],
            "count": [1, 0],
        }
    )
    write_table(table, text := StringIO())
    assert text.getvalue().splitlines()[1:] == ["TRUE\tNA\tFALSE\tTrue\t1", "FALSE\tTRUE\tNA\t'=1\t0"]


def test_numbers_are_written_as_pandas_writes_them():
    values = [2 / 3, -0.0, 1e-300, 123456789.0, float("inf"), float("nan")]
    table = pd.DataFrame({"double": values, "none": float("nan"), "text": ["a\tb", 'a"b', None, "a", "a", ""]})
    write_table(table, text := StringIO())
    assert text.getvalue() == table.to_csv(sep="\t", index=False, float_format="%.6g", na_rep="NA", lineterminator="\n")
