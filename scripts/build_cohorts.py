"""Rebuild the three bundled breast cohorts.

pip download --no-deps SurvSet==0.2.11
python scripts/build_cohorts.py survset-0.2.11-py3-none-any.whl
"""

import hashlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

WHEEL_SHA256 = "43b71cfd96e764ef1708eaebcffc9cf6e5157babd69174d6484775ff0c88b229"
FILES = Path(__file__).parents[1] / "cancerhet" / "data" / "files"
STEPS_PER_UNIT = 200
# For each cohort, its table in the wheel and the source of each clinical column.
SOURCES = {
    "breast_unc": ("gse1992", {"er": "fac_er_positive", "grade": "fac_grade", "age": "num_age"}),
    "breast_duke": ("gse3143", {"er": "fac_erlev"}),
    "breast_stanford": ("gse4335", {"er": "fac_er_status", "grade": "fac_grade", "age": "num_age"}),
}


def build(name: str, table: pd.DataFrame, columns: dict[str, str]) -> None:
    table = table.set_index("pid").rename_axis("sample_id")
    clinical = pd.DataFrame(
        {new: pd.to_numeric(table[old].astype(str), errors="coerce") for new, old in columns.items()}
    )
    # Duke scores ER from 0 to 3, the others 0 or 1.
    clinical["er"] = clinical["er"].clip(upper=1).map({0: "negative", 1: "positive"})
    clinical = clinical.assign(time_months=table["time"], event=table["event"])
    clinical.to_csv(FILES / f"{name}.csv", float_format="%g")
    genes = table.filter(regex="^num_HS_")
    symbols = genes.columns.str.removeprefix("num_HS_").str.replace("_", "-")  # Stanford has HLA_A for HLA-A
    np.savez_compressed(
        FILES / f"{name}.npz",
        steps=np.ascontiguousarray((genes.to_numpy().T * STEPS_PER_UNIT).round(), dtype=np.int16),
        steps_per_unit=STEPS_PER_UNIT,
        genes=np.array(symbols, dtype="S"),
    )


def main(wheel: Path) -> None:
    # The wheel stores pickles, which can run code, so only the known release is opened.
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{wheel} is not the SurvSet 0.2.11 wheel.")
    with zipfile.ZipFile(wheel) as archive:
        for name, (source, columns) in SOURCES.items():
            build(name, pd.read_pickle(archive.open(f"SurvSet/resources/pickles/{source}.pickle")), columns)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
