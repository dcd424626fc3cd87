"""CAIPI on 20 Newsgroups (Teso and Kersting 2019)."""

import numpy as np

from xglkit.data import Text
from xglkit.experiments.report import Report, report_on
from xglkit.models.defaults import HalfBalancedLogistic
from xglkit.oracles.relevance import relevant_features
from xglkit.papers.settings import Settings
from xglkit.papers.sources import load_newsgroups

FOLDS, ROUNDS = 5, 100


def reproduce(settings: Settings) -> Report:
    """Compare CAIPI with labels alone, on the by-date split from different starting labels."""
    texts, y, is_train = load_newsgroups(settings.data)
    train, test = np.flatnonzero(is_train), np.flatnonzero(~is_train)
    result = settings.compare(
        texts,
        y,
        HalfBalancedLogistic(C=10, max_iter=1000),
        methods={"labels alone": "uncertainty", "caipi": "caipi"},
        cv=[(train, test)] * settings.folds,
        start=3,
        relevant=relevant_features(Text(texts[train]), y[train]),
    )
    report = report_on(result, "CAIPI on atheism against Christianity")
    report.files["table"] = report.files.pop("summary")
    return report
