"""Lets slow work say how far it has got, to whichever front end is waiting for it."""

import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

Listener = Callable[[str, float | None], None]  # it may raise, to cancel the work
T = TypeVar("T")

_BEAT_SECONDS = 1 / 30
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class CancelledError(Exception):
    """The user has stopped waiting."""


def report(task: str, fraction: float | None = None) -> None:
    if listener := _listener.get():
        listener(task, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def begin(work: Callable[[], T]) -> Future[T]:
    """Start work that needs no GPU on a thread of its own, which does not hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Errand(Generic[T]):
    """Work that needs no GPU, going on meanwhile. Once this is dropped, its next report ends it."""

    def __init__(self, work: Callable[[], T], task: str = "") -> None:
        self.latest: tuple[str, float | None] = task, None
        owner = weakref.ref(self)

        def relay(task: str, fraction: float | None) -> None:
            if not (errand := owner()) or errand.is_cancelled:
                raise CancelledError
            errand.latest = task, fraction

        def relayed() -> T:
            with listening(relay):
                return work()

        self.is_cancelled = False
        self._future = begin(relayed)

    def is_done(self, patience_seconds: float = 0.0) -> bool:
        return not wait([self._future], patience_seconds).not_done

    def result(self) -> T:
        return self._future.result()


def in_background(task: str, work: Callable[[], T]) -> T:
    """Do work that needs no GPU, while this thread keeps the listener informed."""
    errand = Errand(work, task)
    try:
        while not errand.is_done(_BEAT_SECONDS):
            report(*errand.latest)
    finally:
        errand.is_cancelled = True  # a traceback may hold on to it
    return errand.result()
