"""The part of the total uncertainty that comes of doubt in the ACSs."""

from __future__ import annotations

import numpy as np

from ...anatomy.play import held
from ...anatomy.wobble import axes_errors
from ...geometry.arrays import Floats
from ...geometry.twists import adjoint
from .chain import Chain
from .linear import Linearised
from .rates import pose_of, value_rates
from .reporting import reported


class AxesPart:
    """The errors that come of doubt in the ACSs.

    An ACS that is out changes the values that are read between two bones. It also misplaces the
    joint, so that the animal's held values are not quite the marionette's.
    """

    def __init__(self, whole: Chain) -> None:
        self._whole, specimen = whole, whole.specimen
        errors = [axes_errors(specimen, link.joint.child) for link in whole.links]
        edges = np.cumsum([0, *(next(iter(own.values())).shape[1] for own in errors)])
        twists = np.zeros((len(errors), 2, 6, edges[-1]))
        for i, link in enumerate(whole.links):
            ends = [(1, i, link.joint.mobile_axes), (0, link.parent, link.joint.fixed_axes)]
            for side, end, name in ends[: 1 + (link.parent >= 0)]:
                twists[i, side, :, edges[end] : edges[end + 1]] = errors[end][name]
        twists[:, :, 3:] /= whole.scale
        self._twists = twists[..., twists.any(axis=(0, 1, 2))]
        at_rest = Linearised(whole, whole, whole.rest, np.zeros((len(whole.markers), 1)))
        self._rest = self._changes(at_rest)[1]

    def variances(self, fit: Linearised) -> Floats:
        """The variance (N, L, 6) of each reported value."""
        values, rows = self._changes(fit)
        errors = fit.reported(fit.misled @ (self._rest - rows)) - values
        return np.einsum("nlvk,nlvk->nlv", errors, errors)

    def _changes(self, fit: Linearised) -> tuple[Floats, Floats]:
        """What each error does to the values (N, L, 6, K) and to the held rows (N, H, K)."""
        changes = []
        for link, (fixed, mobile) in zip(self._whole.links, self._twists, strict=True):
            values = reported(self._whole, link, fit.state).T
            twists = adjoint(pose_of(link.joint, values)) @ mobile - fixed
            changes.append(value_rates(link.joint, values) @ twists)
        stacked = np.stack(changes, axis=1)
        rows = np.zeros_like(stacked)
        for i, link in enumerate(self._whole.links):
            if held(link.joint) and link.offsets is None:
                rows[:, i] = np.linalg.inv(fit.reporting[:, i]) @ stacked[:, i]
        shape = (len(rows), self._whole.size, stacked.shape[-1])
        return stacked, rows.reshape(shape)[:, self._whole.held]
