"""One session, shared by the requests of several people."""

import hashlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Request

from xglkit._utils.errors import InputError
from xglkit._utils.progress import Progress, watching
from xglkit._utils.records import decode
from xglkit.core.explanation import Explanation
from xglkit.core.history import History
from xglkit.core.state import State
from xglkit.feedback.base import Feedback, translated
from xglkit.project.opening import Project
from xglkit.session import Session

#: How many regions are kept, times the rows in the pool. That bounds their memory.
REGION_BUDGET = 50_000_000


class Workbench:
    """Lets requests take turns at a session, while others read its last state without waiting."""

    def __init__(self, work: Session | Project):
        self._work = work.open() if isinstance(work, Project) and not work.needs_setup else work
        self._lock = threading.Lock()
        #: How far the request that holds the session has come, if its model says.
        self.progress: Progress | None = None
        self._regions: OrderedDict[str, Explanation] = OrderedDict()
        self._random_id = secrets.token_hex(8)

    @property
    def project(self) -> Project | None:
        """The project, until its first screen is filled in."""
        return self._work if isinstance(self._work, Project) else None

    @property
    def session(self) -> Session:
        """The session. Only `exclusive` may change it."""
        if isinstance(self._work, Project):
            raise InputError("The session has not started. Set up its columns and classes first.")
        return self._work

    @property
    def state(self) -> State:
        """The state after the last answer that was saved."""
        return self.session.state

    @property
    def id(self) -> str:
        """A name for the session and its data that lasts across restarts, if it has a file."""
        path, start = self.session.path, self.state.history.start
        lasting = hashlib.sha256(f"{path!r}{start.fingerprint}".encode()).hexdigest()[:16]
        return lasting if path else self._random_id

    def start(self, kinds: Mapping[str, str], classes: Sequence[str]) -> None:
        """Start the session, with the first screen filled in."""
        with self._working():
            if self.project is None:
                raise InputError("The session has started already. Reload to join it.")
            self._work = self.project.open(kinds, classes)

    @contextmanager
    def exclusive(self) -> Iterator[Session]:
        """Wait for the session to be free, and yield it up to date."""
        with self._working():
            self.session.refresh()
            yield self.session

    def latest(self) -> State:
        """Return the state, with other processes' answers unless that would mean waiting."""
        if not self._lock.locked():
            with self.exclusive():
                pass
        return self.state

    def keep(self, region: Explanation) -> str:
        """Hold on to a region, so that its rows can be listed after the model has moved on."""
        name = secrets.token_hex(8)
        self._regions[name] = region
        while len(self._regions) > min(max(REGION_BUDGET // len(self.state.data), 50), 2000):
            self._regions.popitem(last=False)
        return name

    def region(self, name: str) -> Explanation:
        """Return a region that was shown."""
        if (region := self._regions.get(name)) is None:
            raise InputError("This region is from an old overview. Open the overview again.")
        return region

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock, watching(partial(setattr, self, "progress")):
            try:
                yield
            finally:
                self.progress = None


def _workbench(request: Request) -> Workbench:
    return request.app.state.workbench


Bench = Annotated[Workbench, Depends(_workbench)]


def read_feedback(items: Sequence[Any], history: History, revision: int | None) -> list[Feedback]:
    """Rebuild feedback from JSON, following any renaming or merge since some revision."""
    try:
        feedback = [decode(item, validate=False) for item in items]
    except (TypeError, ValueError) as error:
        raise InputError(f"The feedback is not well formed: {error}") from error
    if revision is None:
        return feedback
    return [_in_present_names(item, history, revision) for item in feedback]


def _in_present_names(item: Any, history: History, revision: int) -> Any:
    if not isinstance(item, Feedback):
        return item  # for `tell` to refuse
    return translated(item, {c: history.present_name(c, revision) for c in item.named_classes})
