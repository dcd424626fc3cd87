"""How a session starts, and whether a saved one belongs to the data that it is resumed on."""

from collections.abc import Mapping
from typing import Any

from xglkit._utils.errors import SessionFileError, check_count
from xglkit._utils.inputs import as_list
from xglkit._utils.labels import check_classes, check_label, known_labels
from xglkit.core.events import Event, Grown, Started
from xglkit.data.base import Data
from xglkit.feedback.classes import check_description
from xglkit.storage.ledger import Ledger


def start_of(data: Data, labels: Any, classes: Any, seed: int, saved: bool) -> Started:
    """Return the first event, once its arguments are checked."""
    given = {} if labels is None else known_labels(labels, len(data))
    named = tuple(dict.fromkeys(map(check_label, () if classes is None else as_list(classes))))
    check_classes([*named, *given.values()])
    described = classes.items() if isinstance(classes, Mapping) else ()
    return Started(
        seed=check_count("seed", seed, minimum=0),
        classes=named,
        labels={data.check_row(row): label for row, label in given.items()},
        n_rows=len(data),
        fingerprint=data.fingerprint() if saved else "",
        descriptions={check_label(c): check_description(text or "") for c, text in described},
    )


def rows_added(ledger: Ledger, given: Started, data: Data) -> list[Event]:
    """Return the event for any rows appended to the saved pool. Refuse any other difference."""
    log = ledger.history.log
    saved = log.start
    is_longer = given.n_rows > saved.n_rows
    head = data.subset(range(saved.n_rows)).fingerprint() if is_longer else given.fingerprint
    if head != saved.fingerprint:
        difference = (
            f"it has {saved.n_rows} rows and X has {given.n_rows}"
            if given.n_rows < saved.n_rows
            else "a value, a column or the order of the rows differs"
        )
        raise SessionFileError(
            f"The session {ledger.path} was made for other data: {difference}. Pass the original "
            "data, with any new rows at its end, or start a session at a new path."
        )
    old = {row: label for row, label in given.labels.items() if row < saved.n_rows}
    ids = {row: log.names.ids.get(log.name_now(label)) for row, label in old.items()}
    if old and saved.labels not in (old, ids):
        raise SessionFileError(
            f"The session {ledger.path} was started from other labels. Leave out `labels` to "
            "resume it, and give new labels with `tell`."
        )
    new = {row: label for row, label in given.labels.items() if row not in old}
    return [Grown(given.n_rows, given.fingerprint, new)] if is_longer else []
