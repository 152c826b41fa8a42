"""Times HXAI's meter reader beside pandas, in one run on the same file.

Run it through tests/benchmarks/run meter.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def write_minutes(path: Path, rows: int) -> None:
    """A column of times, and nine of watts."""
    watts = np.random.default_rng(1).exponential(200, size=(rows, 9)).round(1)
    table = pd.DataFrame(watts, columns=[f"device {number}" for number in range(9)])
    table.insert(0, "time", pd.date_range("2020-01-01", periods=rows, freq="min"))
    table.to_csv(path, index=False)


def with_pandas(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    table = pd.read_csv(path)
    table.index = pd.to_datetime(table.pop("time"), format="%Y-%m-%d %H:%M:%S")
    hourly = table.resample("1h").mean()
    return time.perf_counter() - start, float(hourly.to_numpy().sum() / 1000)


def main(program: str, path: Path) -> None:
    print(f"pandas {pd.__version__}")
    for rows in (200_040, 2_000_400):
        write_minutes(path, rows)
        theirs, their_kwh = min(with_pandas(path) for _ in range(3))
        ours, megabytes, kwh = map(float, subprocess.check_output([program, path]).split())
        print(
            f"{rows:,} rows: {ours:.2f} s in {megabytes:.0f} MB against {theirs:.2f} s, "
            f"{theirs / ours:.2f} times as fast; the sums differ by {abs(kwh - their_kwh):.0e} kWh"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch) / "meter.csv")
