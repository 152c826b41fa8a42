"""Trains the models in tests/stored/models/peers, and saves what their own libraries make of them.

Run it with examples/ on PYTHONPATH, and the packages that tests/benchmarks/run installs.
"""

import itertools
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import shap
import xgboost as xgb
from own_forest import save_forest
from sklearn.ensemble import RandomForestRegressor

PEERS = Path(__file__).parents[1] / "stored/models/peers"
RANDOM = np.random.default_rng(1)
NAMES = ["tenths", "seconds", "gaps", "zeros", "code", "x", "y", "z"]


def make_data(count: int) -> tuple[Any, Any]:
    """Tenths put thresholds on round numbers, and seconds differ by less than a float can tell."""
    rows = RANDOM.normal(size=(count, len(NAMES)))
    rows[:, 0] = rows[:, 0].round(1)
    rows[:, 1] = 1.7e9 + RANDOM.integers(0, 60, count)
    rows[RANDOM.random(count) < 0.3, 2] = np.nan
    rows[RANDOM.random(count) < 0.3, 3] = 0
    rows[:, 4] = RANDOM.choice([0, 1, 2, 3, 35, 70], count)
    target = (
        rows[:, 0] * rows[:, 5]
        + (rows[:, 1] - 1.7e9) / 30
        + np.nan_to_num(rows[:, 2], nan=2)
        + np.where(rows[:, 3] == 0, 2, rows[:, 3])
        + 2 * np.isin(rows[:, 4], [0, 3, 70])
        + rows[:, [0, 5, 6, 7]].sum(axis=1)
    )
    return rows, target


def awkward_rows(splits: list[tuple[int, float]]) -> Any:
    """Rows on thresholds and just above, with odd codes, and with a gap or a zero anywhere."""
    rows = make_data(24)[0]
    for index, row in enumerate(rows):
        for choice in RANDOM.choice(len(splits), 6):
            feature, threshold = splits[choice]
            row[feature] = threshold if index % 2 else np.nextafter(threshold, np.inf)
        row[index % len(NAMES)] = [np.nan, 0, 1e-36][index // len(NAMES)]
    rows[::3, 4] = [-0.5, -1, 3.9, 4, 1e12, 70, 0, np.nan]
    return rows


def save(folder: Path, name: str, table: Any, columns: list[str]) -> None:
    pd.DataFrame(table, columns=columns).to_csv(
        folder / f"{name}.csv", index=False, float_format=None if name == "rows" else "%.8g"
    )


def folder_for(name: str) -> Path:
    (PEERS / name).mkdir(parents=True, exist_ok=True)
    return PEERS / name


def save_lightgbm(name: str, data: Any, settings: dict[str, Any], rows: Any = None) -> None:
    usual = {"verbose": -1, "num_leaves": 12, "learning_rate": 0.5, "min_data_per_group": 5}
    booster = lgb.train(usual | settings, data, num_boost_round=3)
    folder = folder_for(f"lightgbm-{name}")
    booster.save_model(folder / "model.txt")
    if rows is None:
        splits = booster.trees_to_dataframe().query("decision_type == '<='")
        features = [booster.feature_name().index(feature) for feature in splits.split_feature]
        rows = awkward_rows(list(zip(features, splits.threshold)))
    save(folder, "rows", rows, list(getattr(rows, "columns", NAMES)))
    # For a forest, pred_contrib adds up to the sum of the trees, and the prediction is their mean.
    values = booster.predict(rows, pred_contrib=True) / (3 if name == "forest" else 1)
    values = values.reshape(len(rows), -1, booster.num_feature() + 1)
    names = booster.feature_name() if name == "frame" else NAMES
    for output in range(values.shape[1]):
        save(folder, f"values-{output}", values[:, output], [*names, "baseline"])


def save_xgboost(name: str, data: Any, settings: dict[str, Any], best: int = 2) -> None:
    booster = xgb.train({"max_depth": 3, "eta": 0.5} | settings, data, num_boost_round=3)
    booster.set_attr(best_iteration=str(best))
    folder = folder_for(f"xgboost-{name}")
    booster.save_model(folder / "model.json")
    rows = make_data(5)[0]
    save(folder, "rows", rows, NAMES)
    matrix = xgb.DMatrix(rows, feature_types=data.feature_types, enable_categorical=True)
    used = {"iteration_range": (0, best + 1), "strict_shape": True}
    values = booster.predict(matrix, pred_contribs=True, **used)
    pairs = booster.predict(matrix, pred_interactions=True, **used)
    columns = [f"{a}:{b}" for a, b in itertools.product(NAMES, NAMES)]
    for output in range(values.shape[1]):
        save(folder, f"values-{output}", values[:, output], [*NAMES, "baseline"])
        table = np.c_[pairs[:, output, :-1, :-1].reshape(len(rows), -1), values[:, output, -1]]
        save(folder, f"interactions-{output}", table, [*columns, "baseline"])


def save_scikit_learn(rows: Any, target: Any) -> None:
    forest = RandomForestRegressor(3, max_leaf_nodes=30, random_state=1).fit(rows, 1000 + target)
    folder = folder_for("scikit-learn")
    save_forest(forest, folder / "forest.json")
    trees = [estimator.tree_ for estimator in forest.estimators_]
    splits = [split for tree in trees for split in zip(tree.feature, tree.threshold)]
    rows = awkward_rows([split for split in splits if split[0] >= 0 and np.isfinite(split[1])])
    save(folder, "rows", rows, NAMES)
    explainer = shap.TreeExplainer(forest)
    table = np.c_[explainer.shap_values(rows), forest.predict(rows) - 1000]
    save(folder, "values", table, [*NAMES, "prediction less 1000"])


def main() -> None:
    rows, target = make_data(600)
    classes = np.digitize(target, np.quantile(target, [0.3, 0.6]))

    def dataset(labels: Any, **more: Any) -> Any:
        return lgb.Dataset(rows, labels, **more)

    save_lightgbm("deep", dataset(target), {"num_leaves": 60, "min_data_in_leaf": 2})
    save_lightgbm("zero", dataset(target), {"zero_as_missing": True})
    save_lightgbm("categories", dataset(target, categorical_feature=[4]), {})
    save_lightgbm("classes", dataset(classes), {"objective": "multiclass", "num_class": 3})
    save_lightgbm("quantile", dataset(target), {"objective": "quantile", "alpha": 0.9})
    bagging = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
    save_lightgbm("forest", dataset(target), bagging)
    frame = pd.DataFrame(
        {
            "outdoor temperature": rows[:, 5],
            "tariff": pd.Categorical(np.array(["low", "süd", "peak hour"])[(classes + 1) % 3]),
            "rooms": pd.Categorical(rows[:, 4].astype(int) + 2, ordered=True),
            "gaps": rows[:, 2],
        }
    )
    save_lightgbm("frame", lgb.Dataset(frame, target + frame.rooms.cat.codes), {}, frame[:12])

    kinds = ["c" if name == "code" else "q" for name in NAMES]
    coded = xgb.DMatrix(rows, target, feature_types=kinds, enable_categorical=True)
    save_xgboost("deep", coded, {"max_depth": 9, "min_child_weight": 5})
    softmax = {"objective": "multi:softprob", "num_class": 3}
    save_xgboost("classes", xgb.DMatrix(rows, classes), softmax, best=1)
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}
    save_xgboost("quantiles", xgb.DMatrix(rows, target), quantiles)
    targets = xgb.DMatrix(rows, np.c_[target, classes])
    save_xgboost("vector-leaves", targets, {"multi_strategy": "multi_output_tree"}, best=1)
    save_scikit_learn(rows, target)


if __name__ == "__main__":
    main()
