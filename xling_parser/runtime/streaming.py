"""Working through a stream on several threads, in order and in flat memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from xling_parser.lexicon.base import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_order(
    work: Callable[[Item, Progress], Result], items: Iterable[Item], threads: int, progress: Progress
) -> Generator[Result, None, None]:
    """No more items are in hand than there are threads, plus two."""
    items = iter(items)
    first = list(islice(items, 1 if threads == 1 else 2))
    if len(first) < 2:
        yield from (work(item, progress) for item in chain(first, items))
        return
    is_abandoned = False

    def report(words: int) -> None:
        if is_abandoned:
            raise CancelledError
        progress(words)

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in chain(first, items):
                pending.append(pool.submit(work, item, report))
                if len(pending) > threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            # A backbone takes many seconds over a block, which Ctrl-C should not wait for.
            is_abandoned = True
