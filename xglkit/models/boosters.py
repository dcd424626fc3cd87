"""What XGBoost, LightGBM and CatBoost do otherwise than scikit-learn. None is imported here."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

_STOPPING = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")
_CATBOOST_SIZES = ("n_estimators", "num_trees", "num_boost_round", "od_type", "od_wait", "od_pval")
_CATBOOST_LOGGING = {"verbose", "silent", "logging_level", "verbose_eval"}


def library_of(final: Any) -> str:
    """Return which of the three a classifier comes from, or else an empty string."""
    packages = {each.__module__.partition(".")[0] for each in type(final).__mro__}
    return next(iter(packages & {"xgboost", "lightgbm", "catboost"}), "")


def rebuilt(final: Any, *, as_trained: bool) -> Any:
    """Return an unfitted booster that `clone` can copy.

    `as_trained` turns what its `fit` call decided into parameters: how many trees early stopping
    left, and which columns were categories.
    """
    library, parameters = library_of(final), dict(final.get_params(deep=False))
    if as_trained and library == "xgboost" and hasattr(final, "best_iteration"):
        kept = [e for e in parameters["callbacks"] or () if type(e).__name__ != "EarlyStopping"]
        parameters |= {"n_estimators": final.best_iteration + 1, "callbacks": kept or None}
        parameters["early_stopping_rounds"] = None
    if as_trained and library == "lightgbm":
        parameters = {name: each for name, each in parameters.items() if name not in _STOPPING}
        parameters["n_estimators"] = final.best_iteration_ or parameters["n_estimators"]
        if not final.booster_.pandas_categorical and "categorical_column" in final.booster_.params:
            parameters["categorical_column"] = final.booster_.params["categorical_column"]
    if as_trained and library == "catboost":
        dropped = (*_STOPPING, *_CATBOOST_SIZES, "use_best_model", "eta")
        parameters = {name: each for name, each in parameters.items() if name not in dropped}
        parameters |= {"iterations": final.tree_count_, "learning_rate": final.learning_rate_}
        parameters["cat_features"] = final.get_cat_feature_indices() or None
    if library == "catboost":
        if isinstance(constraints := parameters.get("monotone_constraints"), list):
            parameters["monotone_constraints"] = spelt_constraints(final, constraints)
        # It copies its lists, which `clone` takes for a fault. A tuple comes through as it is.
        parameters = {n: tuple(e) if isinstance(e, list) else e for n, e in parameters.items()}
        parameters.setdefault("allow_writing_files", False)
        parameters |= {} if parameters.keys() & _CATBOOST_LOGGING else {"verbose": False}
    if library == "xgboost" and parameters["objective"] == "multi:softprob":
        # A fit to three classes sets this itself, after which two would fail.
        parameters["objective"] = (
            "multi:softprob" if parameters.get("num_class") else "binary:logistic"
        )
    return type(final)(**parameters)


def needs_codes(final: Any, classes: np.ndarray) -> bool:
    """Tell whether a classifier would refuse these classes for not being 0, 1, 2 and so on."""
    are_codes = classes.dtype.kind in "iu" and np.array_equal(classes, np.arange(len(classes)))
    return library_of(final) == "xgboost" and not are_codes


def categorical_inputs(final: Any) -> dict[int, Any]:
    """Return the inputs that a fitted booster takes as pandas categories, with those if it says."""
    match library_of(final):
        case "xgboost":
            booster = final.get_booster()
            at = [j for j, kind in enumerate(booster.feature_types or ()) if kind == "c"]
            known = booster.get_categories(export_to_arrow=True).to_arrow() if at else None
            return {j: known[j][1].to_pandas() if known and known[j][1] else None for j in at}
        case "lightgbm" if final.booster_.pandas_categorical:
            return dict.fromkeys(final.booster_.params.get("categorical_column", ()))
    calibrated = [each.estimator for each in getattr(final, "calibrated_classifiers_", ())]
    inner = getattr(
        final, "best_estimator_", getattr(final, "estimator_", next(iter(calibrated), None))
    )
    return {} if inner is None or not hasattr(inner, "classes_") else categorical_inputs(inner)


def monotone_parameter(final: Any) -> str | None:
    """Return the parameter that holds the monotone constraints of boosted trees."""
    if isinstance(final, HistGradientBoostingClassifier):
        return "monotonic_cst"
    return "monotone_constraints" if library_of(final) else None


def spelt_constraints(final: Any, constraints: list[int]) -> Any:
    """Return monotone constraints in a form that a classifier takes, and that `clone` can copy."""
    as_text = f"({','.join(map(str, constraints))})"
    return as_text if library_of(final) == "catboost" else tuple(constraints)
