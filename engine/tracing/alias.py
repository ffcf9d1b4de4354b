"""Makes the tables of lib/alias.glsl, with no loop in Python."""

import numpy as np

from engine.device import Array

ALIAS_SLOT = [("own_share", np.float32), ("other", np.uint32)]


def alias_tables(weights: Array) -> tuple[Array, Array]:
    """For each row of [rows, count], the `own_share` and `other` of its slots.

    Entries heavier than the mean fill up the lighter ones' slots, in order. One that has given
    too much is filled in turn by the next (Hübschle-Schneider and Sanders 2019). Running totals
    of what is lacking and what is spare say who gives to whom.
    """
    rows, count = weights.shape
    totals = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    shares = np.divide(weights * float(count), totals, out=np.ones((rows, count)), where=totals > 0)
    is_heavy = shares >= shares.max(axis=1, keepdims=True).clip(max=1)
    light, heavy = np.flatnonzero(~is_heavy), np.flatnonzero(is_heavy)
    shares = shares.ravel()

    # Each row balances, so one total serves them all. Rounding must not send a gift across rows.
    lacking = np.concatenate([[0], np.cumsum(1 - shares[light])])
    spare = np.cumsum(shares[heavy] - 1)
    last_of_row = np.cumsum(is_heavy.sum(axis=1)) - 1
    first_of_row = last_of_row + 1 - is_heavy.sum(axis=1)
    givers = np.searchsorted(spare, lacking[:-1], side="right")
    givers = givers.clip(first_of_row[light // count], last_of_row[light // count])
    given = lacking[np.searchsorted(givers, np.arange(len(heavy)), side="right")]

    other = np.empty(rows * count, np.int64)
    other[light] = heavy[givers]
    other[heavy] = np.roll(heavy, -1)
    shares[heavy] = np.clip(1 + spare - given, 0, 1)
    shares[heavy[last_of_row]] = 1
    return shares.reshape(rows, count), (other % count).reshape(rows, count)
