import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import evgraph
from evgraph.model.calibration import calibrated, fit_calibration


def test_the_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(4000, 2))
    right = rng.random(4000) < 1 / (1 + np.exp(-(logits @ [0.5, 0.8] - 1)))
    beliefs = 1 / (1 + np.exp(-logits))
    coefficients = fit_calibration(beliefs.tolist(), right.tolist())
    expected = LogisticRegression(C=1e6).fit(logits, right).predict_proba(logits)[:, 1]
    np.testing.assert_allclose(
        [calibrated(coefficients, *own) for own in beliefs], expected, atol=0.01
    )


def test_too_few_cases_leave_beliefs_as_they_are():
    assert calibrated(fit_calibration([[0.9]] * 50, [True] * 45 + [False] * 5), 0.37) == 0.37


def test_the_order_of_beliefs_is_kept_even_against_the_data():
    coefficients = fit_calibration([[0.9]] * 30 + [[0.1]] * 30, [False] * 30 + [True] * 30)
    assert calibrated(coefficients, 0.1) < calibrated(coefficients, 0.9)


@pytest.mark.parametrize("thresholds", [{"links": 0.5}, {"link": 50}, {"trigger": float("nan")}])
def test_bad_thresholds_are_refused(thresholds):
    with pytest.raises(evgraph.EvgraphError, match="threshold"):
        evgraph.load(thresholds=thresholds)
