"""A trial's total uncertainty, part by part."""

import numpy as np

from ..anatomy.labels import dof_name
from ..anatomy.specimen import Specimen
from ..kinematics.budget import PARTS
from ..kinematics.trial import Trial
from .page import Html, folded, joined, number, paragraph, table

_WORTH_A_REMEDY = 0.25


def budget_tables(specimen: Specimen, trial: Trial) -> Html:
    """Each measured angle's total SD with the parts' shares, and then the parts themselves."""
    budget = trial.budget
    if budget is None or not (typical := budget.typical(trial.angles)):
        return Html()
    shown = {part: own for part, own in PARTS.items() if part in budget.bases}
    rows, largest = [], dict.fromkeys(shown, 0.0)
    for (name, dof), size in typical.items():
        joint, shares = specimen.joint(name), budget.shares_of(name, dof)
        assert trial.uncertainty is not None
        is_held = not np.any(trial.uncertainty.column(name, dof))
        lasting = size * np.sqrt(max(1.0 - shares["noise"], 0.0))
        cells = [number(size, 2), number(lasting, 2), *(f"{shares[p]:.0%}" for p in shown)]
        title = f"{dof_name(joint, dof)} ({dof})" + ", held" * is_held
        rows.append(
            [name, title, *(cells if size < np.inf else ["open", *[""] * (len(cells) - 1)])]
        )
        largest = {part: max(largest[part], shares[part]) for part in shown}
    header = ("Joint", "Angle", "Total SD (°)", "After averaging (°)")
    parts = [
        (own.title, budget.bases[part], own.remedy * (largest[part] > _WORTH_A_REMEDY))
        for part, own in shown.items()
    ]
    return folded(
        "Total uncertainty",
        joined(
            [
                paragraph(
                    "One standard deviation (SD), as the median over the frames, and each part's "
                    "share of its variance. What is left after averaging is the error of any mean "
                    "over frames or strides."
                ),
                table((*header, *(own.title for own in shown.values())), rows),
                table(("Part", "Its figures are", "To reduce it"), parts),
            ]
        ),
        opened=True,
    )
