"""A progress bar for work that takes a match at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def tracked(items: Iterable[T], total: int, description: str) -> Iterator[Iterable[T]]:
    """The items, with a bar on standard error while they are used, if that is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        yield progress.track(items, total, description=description)
