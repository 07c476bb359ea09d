"""Whether this processor multiplies 16-bit floats natively, which is several times faster."""

import os
from functools import cache

import torch


@cache
def has_bfloat16() -> bool:
    """Call it before the first such product."""
    # A kernel is compiled for each shape, and by default too few are kept for batches of sentences.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "8192")
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def usual_size(size: int) -> int:
    """`size` rounded up to one of a few, four in each doubling, so that compiled kernels are used again."""
    step = 1 << max(size.bit_length() - 3, 0)
    return -(-size // step) * step
