"""Saves a scikit-learn forest's arrays for own_forest.cpp: python own_forest.py forest.json"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor


def save_forest(forest: RandomForestRegressor, path: Path) -> None:
    trees = [
        {
            "left": tree.children_left.tolist(),
            "right": tree.children_right.tolist(),
            "feature": tree.feature.tolist(),
            "threshold": np.nan_to_num(tree.threshold).tolist(),  # JSON has no infinity
            "value": tree.value[:, 0, 0].tolist(),
            "cover": tree.weighted_n_node_samples.tolist(),
            "missing_goes_left": tree.missing_go_to_left.astype(bool).tolist(),
        }
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]
    path.write_text(json.dumps({"features": forest.n_features_in_, "trees": trees}))


if __name__ == "__main__":
    rows = np.random.default_rng(1).uniform(size=(1000, 3))
    load = 1 + 2 * rows[:, 0] * rows[:, 1]
    save_forest(RandomForestRegressor(20).fit(rows, load), Path(sys.argv[1]))
