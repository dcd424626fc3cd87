"""Macro F1 for a simulated person's effort: "auto" against the peers.

    python benchmarks/effort.py DATA_FOLDER [PART ...] [--seeds N]

The parts are tables, texts and intents.
"""

from pathlib import Path

from defaults import TABLES, TEXTS, Scores, banking, main, teach
from explanations import begun
from peers import embedding_baseline, peer_scores

import xglkit as xk

ACTIONS = 50


def race(folder: Path, name: str, seed: int) -> Scores:
    """Give "auto" 50 actions, and the peers 50 and 100 labels that are all right."""
    new, y, test = begun(folder, name, seed)
    careless, ideal = (
        next(teach(new(), xk.FairOracle(y, ideal=each), test, (ACTIONS,))) for each in (False, True)
    )
    found = {"auto": careless["f1"], "rows read": careless["rows read"], "ideal": ideal["f1"]}
    data, first = new().state.data, list(new.keywords["labels"])
    found |= peer_scores(data, y, test, first, seed)
    for n in (50, 100) if data.embedding else ():
        found[f"embeddings, {n}"] = embedding_baseline(data.X, y, test, n, seed)
    yield {"actions": ACTIONS, **found}


def intents(folder: Path, name: str, seed: int) -> Scores:
    """Score the embedding baseline on 77 intents, for comparison with `defaults.py intents`."""
    X, y, test = banking(folder, seed)
    for n in (0, 70, 100, 200, 250, 450):
        yield {"actions": n, "f1": embedding_baseline(X, y, test, n, seed)}


PARTS = {"tables": (race, TABLES), "texts": (race, TEXTS), "intents": (intents, ["banking77"])}

if __name__ == "__main__":
    main(PARTS, __doc__)
