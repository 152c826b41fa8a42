"""Times HXAI's TreeSHAP beside XGBoost's and shap's, in one run on the same models.

Run it through tests/benchmarks/run tree_shap.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import shap
import xgboost as xgb

FEATURES = 56
ROWS = 40_960


def least_time(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.7:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def make_data() -> tuple[Any, Any]:
    random = np.random.default_rng(1)
    rows = random.normal(size=(ROWS, FEATURES)).astype(np.float32)
    target = rows @ random.normal(size=FEATURES) + 3 * rows[:, 0] * np.sin(rows[:, 1])
    return rows, target + random.normal(size=ROWS)


class Contest:
    """One model of 300 trees, and both sides' times on it."""

    def __init__(self, program: str, folder: Path, depth: int) -> None:
        self.rows, target = make_data()
        self.booster = xgb.train(
            {"max_depth": depth, "eta": 0.08, "min_child_weight": 20, "seed": 1},
            xgb.DMatrix(self.rows[:10_000], target[:10_000]),
            num_boost_round=300,
        )
        self.booster.set_param({"nthread": 1})
        self.booster.save_model(folder / "model.ubj")
        self.rows.tofile(folder / "rows")
        self.command = [program, str(folder / "model.ubj"), str(folder / "rows")]
        leaves = sum(tree.count("leaf") for tree in self.booster.get_dump()) / 300
        print(f"Depth {depth}, {leaves:.0f} leaves a tree")

    def ours(self, job: str) -> float:
        return float(subprocess.check_output([*self.command, job], text=True))

    def xgboost(self, rows: int, contributions: bool = True) -> float:
        def predict() -> object:
            matrix = xgb.DMatrix(self.rows[:rows], nthread=1)
            return self.booster.predict(matrix, pred_contribs=contributions)

        return least_time(predict)

    def shap(self, rows: int, background: int) -> float:
        def explain() -> object:
            masker = shap.maskers.Independent(self.rows[-background:], max_samples=background)
            explainer = shap.TreeExplainer(self.booster, masker)
            return explainer.shap_values(self.rows[:rows], check_additivity=False)

        return least_time(explain)

    def compare(self, what: str, peer: float, job: str) -> None:
        for instructions in ("avx512", "avx2", "portable"):
            ours = self.ours(f"{job}:{instructions}:1")
            print(
                f"  {what}, {instructions}: {1e3 * ours:.2f} ms against {1e3 * peer:.2f} ms, "
                f"{peer / ours:.1f} times as fast"
            )

    def ratio(self, what: str, job: str, base: str) -> None:
        # In turns, so that a slow spell of the machine hits both.
        times = [(self.ours(job), self.ours(base)) for _ in range(3)]
        print(f"  {what}: {min(pair[0] for pair in times) / min(pair[1] for pair in times):.2f}")


def main(program: str, folder: Path) -> None:
    print(f"XGBoost {xgb.__version__}, shap {shap.__version__}")
    usual = Contest(program, folder, 6)
    usual.compare("path-dependent, 4,096 rows", usual.xgboost(4096), "whole:4096:0")
    usual.compare("interventional, 512 by 256", usual.shap(512, 256), "whole:512:256")
    usual.compare("one row, prepared", usual.xgboost(1), "prepared:1:0")
    print(f"  XGBoost's plain prediction, 4,096 rows: {1e3 * usual.xgboost(4096, False):.2f} ms")
    usual.ratio("time for ten times the rows", "whole:40960:0:best:1", "whole:4096:0:best:1")
    usual.ratio("and the background", "whole:512:2560:best:1", "whole:512:256:best:1")
    for rows in (4096, ROWS):
        usual.ratio(
            f"speed on two threads, {rows} rows", f"whole:{rows}:0:best:1", f"whole:{rows}:0:best:2"
        )
    print(f"  working memory, 40,960 rows: {usual.ours('memory:40960:256:best:2'):.0f} MB")
    for depth in (3, 10, 16):
        other = Contest(program, folder, depth)
        other.compare("path-dependent, 512 rows", other.xgboost(512), "whole:512:0")
        other.compare("one row, prepared", other.xgboost(1), "prepared:1:0")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
