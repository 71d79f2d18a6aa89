"""The mathematics that learning the evidence needs. scipy is slow to import, so it waits until then."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ITERATIONS = 40


def incidence(rows: Iterable[Iterable[str]]) -> tuple["csr_array", list[str]]:
    """A 1 where a row has an item, and the item of each column."""
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    found, starts = [], [0]
    for row in rows:
        found += [columns.setdefault(item, len(columns)) for item in dict.fromkeys(row)]
        starts.append(len(found))
    ones = np.ones(len(found), np.float32)
    return csr_array((ones, found, starts), shape=(len(starts) - 1, len(columns))), list(columns)


def minimum(loss_and_gradient: Callable[[np.ndarray], tuple[float, np.ndarray]], size: int) -> np.ndarray:
    from scipy.optimize import minimize

    options = {"maxiter": ITERATIONS, "maxcor": 5}
    return minimize(loss_and_gradient, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -scores))


def logistic_regression(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights
        return (
            (np.logaddexp(0, scores) - labels * scores).sum() + weights @ weights / 2,
            features.T @ (sigmoid(scores) - labels) + weights,
        )

    return minimum(loss, features.shape[1])


def ridge_regression(features: np.ndarray, values: np.ndarray, penalty: float) -> tuple[np.ndarray, float]:
    """The weights and the intercept. A feature that never varies gets no weight."""
    centre, spread = features.mean(0), features.std(0)
    spread[spread < 1e-9] = np.inf
    scaled = (features - centre) / spread
    weights = np.linalg.solve(scaled.T @ scaled + penalty * np.eye(len(centre)), scaled.T @ values) / spread
    return weights, float(values.mean() - centre @ weights)
