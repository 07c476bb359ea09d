"""Stacking arcs so that none hides another."""

from collections.abc import Iterable


def stack(spans: Iterable[tuple[int, int]], width: int) -> list[int]:
    """
    Give each span the level just above all earlier spans that it overlaps. The lowest level is 1.

    A span is a start and an exclusive stop, at most `width`. Spans may nest or cross.
    """
    skyline, levels = [0] * width, []
    for start, stop in spans:
        levels.append(max(skyline[start:stop]) + 1)
        skyline[start:stop] = [levels[-1]] * (stop - start)
    return levels
