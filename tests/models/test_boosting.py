import sys


def test_an_xgboost_that_cannot_load_says_why_in_its_own_card(study, clouds, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    boosted, other = study(clouds({"a": 20, "b": 20}), "xgboost", "logistic").runs
    assert boosted.error.startswith("XGBoost cannot be loaded here: import of xgboost halted")
    assert "gradient_boosting" in boosted.error
    assert other.error is None
