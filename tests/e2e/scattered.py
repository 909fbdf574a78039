"""Inputs that look random, and are the same in every version of NumPy."""

import math

import numpy as np


def scattered(position, shape, dtype):
    """Numbers from -2 to 2, for the model's input at that position."""
    prime = 1_000_003
    index = np.arange(math.prod(shape), dtype=np.int64) + 9973 * position + 101
    residues = index * index % prime * 611_953 % prime
    return (residues / prime * 4 - 2).astype(dtype).reshape(shape)
