"""Starting and resuming a session on a data file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xglkit.core.data import Data
from xglkit.core.defaults import DEFAULT_EMBEDDER
from xglkit.core.errors import InputError, SessionFileError
from xglkit.core.history import History, replay
from xglkit.core.interfaces import Strategy
from xglkit.core.journal import Journal, is_database
from xglkit.core.labels import LabelValue, spelt_as
from xglkit.core.model_files import digest, load_model
from xglkit.core.source import Source
from xglkit.data.brought import kinds_for, taking_input
from xglkit.data.kinds import Guess
from xglkit.data.sources import DataFile
from xglkit.neural.presets import network_for, with_embedder
from xglkit.session import Session
from xglkit.updates import usual_updates


class Draft:
    """A session that awaits the kinds of its columns and the names of its classes.

    Parameters
    ----------
    file : DataFile
    path : Path
        Where the session will be saved.
    label : str, optional
        The column that holds starting labels.
    text : sequence of str
        Columns of free text. If there are any, the others start out ignored.
    ignore : sequence of str
    updates : sequence of str
        The names of updates to use beside the default ones.
    embedder : str, optional
        A transformer's name or folder, to embed the texts with.
    network : bool, default=False
        Whether to train a ready-made neural network.
    """

    def __init__(
        self,
        file: DataFile,
        path: Path,
        label: str | None = None,
        text: Sequence[str] = (),
        ignore: Sequence[str] = (),
        updates: Sequence[str] = (),
        embedder: str | None = None,
        network: bool = False,
    ):
        is_folder = embedder and Path(embedder).is_dir()
        self.embedder = _relative(Path(str(embedder)), path) if is_folder else embedder
        self.network = network
        self.file, self.path, self.updates = file, path, tuple(updates)
        self.strategy: str | Strategy = "auto"
        given = file.named_kinds(label, text, ignore)
        self.guesses = file.guess()
        if text:
            self.guesses = dict.fromkeys(self.guesses, Guess("ignore"))
        self.guesses |= {name: Guess(kind) for name, kind in given.items()}

    def start(self, kinds: Mapping[str, str], classes: Iterable[str] = ()) -> Session:
        """Create the session. Columns that `kinds` leaves out are as guessed."""
        kinds = {name: guess.kind for name, guess in self.guesses.items()} | dict(kinds)
        source = Source(_relative(self.file.path, self.path), kinds, updates=self.updates)
        source = replace(source, embedder=self.embedder, network=self.network)
        data, labels = self.file.data(kinds), self.file.labels(kinds)
        return _session(
            data, None, source, self.path, labels=labels, classes=classes, strategy=self.strategy
        )


def start_with_model(
    file: DataFile,
    path: Path,
    named: Mapping[str, str],
    model_file: Path,
    updates: Sequence[str],
    *,
    trusted: bool,
) -> Session:
    """Create a session on a trained model, which decides the columns and the classes."""
    loaded = load_model(model_file, trusted=trusted)
    data, model, kinds = pool_for(loaded, file, named)
    source = Source(
        _relative(file.path, path),
        kinds,
        _relative(model_file, path),
        digest(model_file),
        as_pandas_reads=_is_foreign(loaded),
        updates=tuple(updates),
    )
    classes = np.asarray(model.classes_).tolist()
    labels = {row: spelt_as(classes, label) for row, label in file.labels(kinds).items()}
    if labels and set(labels.values()).isdisjoint(classes):
        raise InputError(
            f"None of the labels in {file.path}, such as {next(iter(labels.values()))!r}, is among "
            f"the model's classes, {classes}. Spell them in the same way."
        )
    return _session(data, model, source, path, labels=labels)


def pool_for(
    model: Any, file: DataFile, named: Mapping[str, str]
) -> tuple[Data, Any, dict[str, str]]:
    """Return a file as the pool of a trained model, a model that takes it, and its columns."""
    kinds = dict(named) if file.images else kinds_for(model, file.cells, named)
    return *_for_model(model, file, kinds), kinds


def saved_history(path: Path) -> History:
    """Read a session's history, which needs no data."""
    if not (events := Journal(path).read(0)):
        raise SessionFileError(f"There is no session at {path}. `xglkit teach` makes one.")
    return replay(events)


def resume(
    path: Path, file: DataFile | None = None, *, trusted: bool = False, model: Path | None = None
) -> Session:
    """Open a session that was started on files, which are looked for if they are not given."""
    history = saved_history(path)
    source = _source(history, path)
    file = file or _data_file(source, path)
    file.sizes = (*history.earlier_sizes, history.start.n_rows)

    def added(classes: Iterable[LabelValue]) -> dict[int, LabelValue]:
        """Return the labels of any rows that were appended to the file."""
        if len(file.cells) <= history.start.n_rows:
            return {}
        known = [*classes, *history.names, *(old for _, old, _ in history.renamings)]
        labels = file.labels(source.columns).items()
        return {row: spelt_as(known, each) for row, each in labels if row >= history.start.n_rows}

    source = replace(source, path=_relative(file.path, path))
    if source.embedder not in (None, DEFAULT_EMBEDDER) and not trusted:
        raise InputError(
            f"{path} names the transformer {source.embedder!r}, which opening it would fetch and "
            "load. If you trust who made the session, add --trust."
        )
    if source.model is None:
        if model:
            raise InputError(f"{path} was started without a model. Name a new file with --session.")
        return _session(file.data(source.columns), None, source, path, labels=added(()))
    model = model or source.locate(path, source.model)
    if model.is_file() and digest(model) != source.model_digest:
        raise SessionFileError(
            f"{model} is not the model that the session {path} started from. Restore that one, or "
            "carry the feedback over with `xglkit replay`."
        )
    source = replace(source, model=_relative(model, path))
    data, fitted = _for_model(load_model(model, trusted=trusted), file, source.columns)
    return _session(data, fitted, source, path, labels=added(fitted.classes_.tolist()))


def data_file_of(path: Path) -> DataFile:
    """Read the data that a session was started on."""
    if not path.is_file() or not is_database(path):
        raise InputError(f"{path} is not a session file. Name the data with --data.")
    return _data_file(_source(saved_history(path), path), path)


def _data_file(source: Source, path: Path) -> DataFile:
    if not (place := source.locate(path)).exists():
        raise InputError(f"The session's data is no longer at {place}. Name it with --data.")
    return DataFile(place)


def _source(history: History, path: Path) -> Source:
    if (source := history.start.source) is None:
        raise SessionFileError(
            f"The session {path} was made in Python, and does not record where its data and "
            "estimator came from. Open it with xglkit.Session, then call xglkit.serve or "
            "xglkit.export."
        )
    return source


def _is_foreign(model: Any) -> bool:
    described = getattr(model, "input_", None)
    return described is None or described.get("as_pandas_reads", False)


def _for_model(model: Any, file: DataFile, kinds: Mapping[str, str]) -> tuple[Data, Any]:
    data = file.data(kinds, _is_foreign(model))
    return data, model if file.images else taking_input(model, data)


def _relative(file: Path, session: Path) -> str:
    return Path(os.path.relpath(file.resolve(), session.resolve().parent)).as_posix()


def _session(data: Data, model: Any, source: Source, path: Path, **start: Any) -> Session:
    data.source = source
    if source.embedder:
        folder = source.locate(path, source.embedder)
        model = with_embedder(data, str(folder) if folder.is_dir() else source.embedder)
    elif source.network:
        model = network_for(data)
    usual = usual_updates(model)
    # Those that a user adds come after "disable", which they may rely on.
    updates = [*usual, *(name for name in source.updates if name not in usual)]
    return Session(data, model, path=path, updates=updates, **start)
