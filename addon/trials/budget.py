"""A solve's total uncertainty, kept with its trial."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.geometry.arrays import Floats
from ...core.geometry.tracks import JointTracks
from ...core.kinematics.budget import PARTS, Budget
from ..rig.curves import store_arrays
from ..rig.handle import Rig
from ..scene.properties import to_text

TOTAL = "total_uncertainty"


@dataclass(frozen=True)
class Summary:
    """What a panel shows of a budget.

    Attributes:
        shares: By joint and part, the share (6,) of each value's variance.
        widest: The joint, the rotation and the median total SD of the least certain angle that
            the solver moves; empty if there is none.
    """

    shares: Mapping[str, Mapping[str, list[float]]]
    bases: Mapping[str, str]
    widest: list[str | float]


def store_budget(rig: Rig, budget: Budget | None, widest: tuple[str, str, float] | None) -> None:
    """Keep the budget of the trial on screen."""
    assert budget is not None
    names = budget.total.names
    store_arrays(rig.action, TOTAL, {name: budget.total[name] for name in names})
    shares = {
        name: {part: own[column].round(4) for part, own in budget.shares.items()}
        for column, name in enumerate(names)
    }
    rig.trial.budget = to_text({"shares": shares, "bases": budget.bases, "widest": widest or []})


def summary_of(rig: Rig) -> Summary | None:
    """What was kept; None for a trial that was last solved without a total uncertainty."""
    return _parsed(rig.trial.budget) if rig.trial.budget else None


def shown_budget(summary: Summary, total: Floats, uncertainty: JointTracks) -> Budget:
    """The budget of the angles on screen, from their uncertainty and the solve's total."""
    values = np.where(np.isfinite(uncertainty.values), np.nan_to_num(total, posinf=np.inf), np.inf)
    values[np.isnan(uncertainty.values)] = np.nan
    own = [summary.shares.get(name, {}) for name in uncertainty.names]
    shares = {part: np.array([each.get(part, [0.0] * 6) for each in own]) for part in PARTS}
    return Budget(JointTracks.on(uncertainty, uncertainty.names, values), shares, summary.bases)


@lru_cache(maxsize=8)
def _parsed(text: str) -> Summary:
    return Summary(**json.loads(text))
