"""Compiling with Numba, with a cache that speeds later runs up and never stops one."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

logger = logging.getLogger(__name__)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As `njit(cache=True)`, which fails if the cache has no writable folder, is full or is damaged."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        try:
            dispatcher._cache = _ForgivingCache(function)
        except RuntimeError:
            _warn_of_no_cache()
        return dispatcher

    return decorate


class _ForgivingCache(FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        # A damaged pickle can raise anything.
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        try:
            super().save_overload(*arguments)
        # Saving first reads the index, which a full disk may have left damaged.
        except Exception:
            _warn_of_no_cache()


@cache
def _warn_of_no_cache() -> None:
    logger.warning(
        "Compiled code cannot be saved, so every run starts slowly; set NUMBA_CACHE_DIR to a writable folder"
    )
