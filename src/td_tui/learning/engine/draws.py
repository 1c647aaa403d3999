"""The uniform numbers that a seed gives: four a step, from the raw stream of NumPy's PCG64.

NumPy promises never to change that stream, and seeks in it. The loop then steps it by itself, since
fetching the numbers from NumPy would take a third of all its time.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Stream = NDArray[np.uint64]  # 128-bit numbers, each as its high half and then its low half

# What each of a step's four numbers is for, whether it is used or not.
OUTCOME, NEXT_ACTION, START, FIRST_ACTION = range(4)

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
# Where in a Stream the state is, and the factor and the term that take it on by one or by two.
_STATE, _BY_ONE, _BY_TWO = 0, 2, 6
_32, _58, _63, _64, _LOW = map(np.uint64, (32, 58, 63, 64, 0xFFFFFFFF))


def stream_at(seed: int, block: int, row: int) -> Stream:
    generator = np.random.PCG64(_seeded(seed, block)).advance(2 * row + 1).state["state"]
    state, term = generator["state"], generator["inc"]
    numbers = (state, _MULTIPLIER, term, _MULTIPLIER**2, term * (_MULTIPLIER + 1))
    return np.array([half for one in numbers for half in divmod(one % 2**128, 2**64)], np.uint64)


@lru_cache(maxsize=16)
def _seeded(seed: int, block: int) -> np.random.SeedSequence:
    return np.random.SeedSequence([seed, block])


def uniform(stream: Stream, purpose: int) -> float:
    """One of this step's four: a half of one of two 64-bit outputs."""
    high, low = stream[_STATE], stream[_STATE + 1]
    if purpose >= START:
        high, low = moved(stream, _BY_ONE)
    folded, turn = high ^ low, high >> _58
    output = (folded >> turn) | (folded << ((_64 - turn) & _63))
    return float(np.int64(output >> _32 if purpose % 2 else output & _LOW)) * 2.0**-32


def coin(stream: Stream) -> int:
    """0 or 1, from the last bit of a number that is drawn anyway, so that no other draw moves."""
    return int(uniform(stream, START) * 2.0**32) & 1


def next_row(stream: Stream) -> None:
    stream[_STATE], stream[_STATE + 1] = moved(stream, _BY_TWO)


def moved(stream: Stream, by: int) -> tuple[np.uint64, np.uint64]:
    """state × factor + term, modulo 2¹²⁸."""
    high, low, factor = stream[_STATE], stream[_STATE + 1], stream[by + 1]
    a, b, c, d = low >> _32, low & _LOW, factor >> _32, factor & _LOW
    middle = a * d + (b * d >> _32)
    carry = a * c + (middle >> _32) + ((middle & _LOW) + b * c >> _32)
    total = low * factor + stream[by + 3]
    carry += np.uint64(total < stream[by + 3])
    return high * factor + low * stream[by] + stream[by + 2] + carry, total
