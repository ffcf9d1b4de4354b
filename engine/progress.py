"""Lets slow work say how far it has got, to whichever front end is waiting for it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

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


def in_background(task: str, work: Callable[[], T]) -> T:
    """Do work that needs no GPU, while this thread keeps the listener informed."""
    latest: tuple[str, float | None] = task, None
    is_wanted = True

    def relay(task: str, fraction: float | None) -> None:
        nonlocal latest
        if not is_wanted:
            raise CancelledError
        latest = task, fraction

    def relayed() -> T:
        with listening(relay):
            return work()

    future = begin(relayed)
    try:
        while wait([future], _BEAT_SECONDS).not_done:
            report(*latest)
    finally:
        is_wanted = False
    return future.result()
