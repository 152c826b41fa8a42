"""Times HXAI's TreeSHAP beside XGBoost's, LightGBM's and shap's, in one run on the same models.

Run it through tests/benchmarks/run tree_shap.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import shap
import xgboost as xgb

FEATURES = 56
ROWS = 40_960
BACKGROUND = 1000
COUNTS = (1, 100, 4096)


def least_time(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


class Contest:
    """Models of one depth, and each side's times on them. A peer's set-up is never timed."""

    def __init__(self, program: str, folder: Path, depth: int) -> None:
        random = np.random.default_rng(1)
        self.rows = rows = random.normal(size=(ROWS, FEATURES)).astype(np.float32)
        target = rows @ random.normal(size=FEATURES) + 3 * rows[:, 0] * np.sin(rows[:, 1])
        target += random.normal(size=ROWS)
        settings = {"max_depth": depth, "eta": 0.08, "min_child_weight": 20, "seed": 1}
        self.xgboost = xgb.train(settings, xgb.DMatrix(rows[:10_000], target[:10_000]), 300)
        self.xgboost.set_param({"nthread": 1})
        self.lightgbm = lgb.train(
            settings | {"num_leaves": min(2**depth, 1000), "verbose": -1},
            lgb.Dataset(rows[:10_000], target[:10_000]),
            10,
        )
        self.program, self.folder = program, folder
        rows.tofile(folder / "rows")
        self.xgboost.save_model(folder / "300.ubj")
        # The slower peers get fewer trees, or they would take hours.
        self.xgboost[:10].save_model(folder / "10.ubj")
        self.xgboost[:2].save_model(folder / "2.ubj")
        self.lightgbm.save_model(folder / "10.txt")
        leaves = sum(tree.count("leaf") for tree in self.xgboost.get_dump()) / 300
        print(f"Depth {depth}, {leaves:.0f} leaves a tree", flush=True)

    def ours(self, job: str, model: str = "300.ubj") -> float:
        command = [self.program, str(self.folder / model), str(self.folder / "rows"), job]
        return float(subprocess.check_output(command, text=True))

    def by_xgboost(self, rows: Any, **what: bool) -> object:
        return self.xgboost.predict(xgb.DMatrix(rows, nthread=1), **what)

    def by_shap(self, trees: int, background: int) -> Callable[[Any], object]:
        masker = shap.maskers.Independent(self.rows[-background:], max_samples=background)
        explainer = shap.TreeExplainer(self.xgboost[:trees], masker)
        return partial(explainer.shap_values, check_additivity=False)

    def compare(self, what: str, peer: Callable[[Any], object], job: str, model: str) -> float:
        """The job's second field is the number of rows. Gives the peer's time."""
        rows = int(job.split(":")[1])
        theirs = least_time(lambda: peer(self.rows[:rows]))
        ours = self.ours(f"{job}:best:1", model)
        print(
            f"  {what}, {rows} rows: {1e3 * ours:.2f} ms against {1e3 * theirs:.2f} ms, "
            f"{theirs / ours:.1f} times as fast",
            flush=True,
        )
        return theirs

    def against_all(self) -> None:
        explainer = shap.TreeExplainer(self.xgboost[:10])
        by_cover = partial(explainer.shap_values, check_additivity=False)
        by_lightgbm = partial(self.lightgbm.predict, pred_contrib=True, num_threads=1)
        by_xgboost = partial(self.by_xgboost, pred_contribs=True)
        by_background = self.by_shap(2, BACKGROUND)
        self.compare("XGBoost, once prepared", by_xgboost, "prepared:1:0", "300.ubj")
        for rows in COUNTS:
            job = f"whole:{rows}:{BACKGROUND}"
            self.compare("shap, interventional", by_background, job, "2.ubj")
            self.compare("shap, path-dependent", by_cover, f"whole:{rows}:0", "10.ubj")
            self.compare("LightGBM", by_lightgbm, f"whole:{rows}:0", "10.txt")
            theirs = self.compare("XGBoost", by_xgboost, f"whole:{rows}:0", "300.ubj")
        for instructions in ("avx512", "avx2", "portable"):
            ratio = theirs / self.ours(f"whole:{COUNTS[-1]}:0:{instructions}:1")
            print(f"    with {instructions}: {ratio:.1f}")

    def ratio(self, what: str, job: str, base: str) -> None:
        # In turns, so that a slow spell of the machine hits both.
        times = [(self.ours(job), self.ours(base)) for _ in range(3)]
        print(f"  {what}: {min(pair[0] for pair in times) / min(pair[1] for pair in times):.2f}")

    def in_detail(self) -> None:
        for rows in COUNTS:
            by_xgboost = partial(self.by_xgboost, pred_interactions=True)
            self.compare("XGBoost's interactions", by_xgboost, f"pairs:{rows}:0", "300.ubj")
        self.compare("XGBoost's plain prediction", self.by_xgboost, "whole:4096:0", "300.ubj")
        self.ratio("time for ten times the rows", "whole:40960:0:best:1", "whole:4096:0:best:1")
        self.ratio("and the background", "whole:512:2560:best:1", "whole:512:256:best:1")
        self.ratio("speed on two threads", "whole:4096:0:best:1", "whole:4096:0:best:2")

    def memory(self) -> None:
        for what, job, model in (
            ("path-dependent", f"memory:{ROWS}:0", "300.ubj"),
            ("interventional", f"memory:8192:{BACKGROUND}", "300.ubj"),
            ("interactions", "memory-pairs:1000:0", "300.ubj"),
            ("interventional interactions", f"memory-pairs:400:{BACKGROUND}", "10.ubj"),
        ):
            print(f"  working memory, {what}: {self.ours(f'{job}:best:2', model):.0f} MB")


def main(program: str, folder: Path) -> None:
    print(f"XGBoost {xgb.__version__}, LightGBM {lgb.__version__}, shap {shap.__version__}")
    for depth in (3, 6, 8, 10, 14, 16):
        contest = Contest(program, folder, depth)
        contest.against_all()
        if depth == 6:
            contest.in_detail()
        if depth in (6, 16):
            contest.memory()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
