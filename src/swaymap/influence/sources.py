"""Who stands at either end of a tie. No selection changes this, so it is worked out once for each fit."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp

from swaymap.influence.arrays import indicator, pattern
from swaymap.influence.fitted import Fitted

_CELLS_AT_ONCE = 4_000_000
Result = TypeVar("Result")


def once_per_fit(compute: Callable[[Fitted], Result]) -> Callable[[Fitted], Result]:
    """Keep a function's result for as long as its fit lives."""
    results: WeakKeyDictionary[Fitted, Result] = WeakKeyDictionary()

    @wraps(compute)
    def cached(fitted: Fitted) -> Result:
        if fitted not in results:
            results[fitted] = compute(fitted)
        return results[fitted]

    return cached


@once_per_fit
def user_sources(fitted: Fitted) -> tuple[np.ndarray, sp.csr_array]:
    """Each tie's row in a matrix of sources by users, whose rows are the documents and then the users themselves."""
    authorship, user = fitted.network.authorship, fitted.ties["user"].to_numpy()
    givers = sp.vstack([authorship, sp.eye_array(authorship.shape[1], format="csr")], "csr")
    return np.where(user >= 0, authorship.shape[0] + user, fitted.ties["target"].to_numpy()), givers


@once_per_fit
def insiders(fitted: Fitted) -> sp.csr_array:
    """Outputs by users: a 1 for the output's own people, with all their accounts."""
    accounts = indicator(fitted.network.owners, len(fitted.network.owners))
    return pattern(fitted.outputs.users @ accounts @ accounts.T)


@once_per_fit
def self_ties(fitted: Fitted) -> np.ndarray:
    """For each tie, whether one person, or one owner, stands at both ends."""
    (sources, givers), takers, outputs = user_sources(fitted), insiders(fitted), fitted.ties["output"].to_numpy()
    cells = np.diff(takers.indptr)[outputs].sum() + np.diff(givers.indptr)[sources].sum()
    blocks = np.array_split(np.arange(len(outputs)), 1 + cells // _CELLS_AT_ONCE)
    shared = (np.diff(takers[outputs[ties]].multiply(givers[sources[ties]]).indptr) for ties in blocks)
    return np.concatenate([counts > 0 for counts in shared])
