"""The user's keys, and the interpolation between poses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...anatomy.posing import zero_of
from ...anatomy.specimen import Specimen
from ...errors import OsteorigError, unknown
from ...geometry.arrays import Floats
from ...geometry.tracks import JointTracks
from ...geometry.transforms import DOFS
from ...units import conversion
from .batched_linalg import angles_of, quaternion
from .chain import Chain
from .key_zeros import check_zero
from .reporting import rows_from
from .settings import Key


@dataclass(frozen=True, eq=False)
class Keys:
    """Keyed free values (6, K) by joint, counted from the reference pose; NaN where unkeyed."""

    frames: Floats
    values: Mapping[str, Floats]

    @property
    def by_angle(self) -> set[str]:
        """The joints of which some key gives one or two rotations, but not all three."""
        counts = {name: np.isfinite(own[3:]).sum(axis=0) for name, own in self.values.items()}
        return {name for name, count in counts.items() if (count % 3).any()}

    def states(self, chain: Chain) -> Floats:
        """The keys as states (P, K) of a chain."""
        states = np.full((chain.size, len(self.frames)), np.nan)
        for link in chain.links:
            if link.joint.name in self.values:
                own = self.values[link.joint.name] / chain.units[:, None]
                states[link.span] = rows_from(link, own)
        return states


def key_from_poses(specimen: Specimen, poses: Mapping[str, Floats]) -> dict[str, dict[str, float]]:
    """A key, counted from the reference pose, from segments' `world_from_mesh` (4, 4).

    It holds the free values of each joint whose two sides are both among the poses.
    """
    key = {}
    for joint in specimen.joints.values():
        if joint.child in poses and (joint.parent is None or joint.parent in poses):
            values = specimen.values(joint, poses)
            key[joint.name] = {dof: float(values[DOFS.index(dof)]) for dof in joint.free}
    return key


def read_keys(specimen: Specimen, keys: Mapping[int, Key] | JointTracks, zero: str) -> Keys:
    """Check the keys of `SolveSettings`. Values that the model holds fixed are not keyed.

    Tracks that do not know their zero are refused if those values show that it is not `zero`.
    """
    if isinstance(keys, JointTracks):
        scale = np.repeat([conversion(keys.unit, specimen.unit), 1.0], 3)
        keys = replace(keys, values=keys.values * scale)
        if keys.zero is None:
            check_zero(specimen, replace(keys, zero=zero))
        zero = keys.zero or zero
        rows = np.flatnonzero(~np.isnan(keys.values).all(axis=(1, 2)))
        keys = {
            int(keys.frames[i]): dict(zip(keys.names, keys.values[i], strict=True)) for i in rows
        }
    frames = sorted(keys, key=float)
    origins = {name: zero_of(specimen, joint, zero) for name, joint in specimen.joints.items()}
    values: dict[str, Floats] = {}
    for column, frame in enumerate(frames):
        for name, given in keys[frame].items():
            where = f"the key at frame {frame}"
            if name in specimen.measures:
                continue
            if name not in specimen.joints:
                raise unknown("joint", name, specimen.joints, where)
            if isinstance(given, Mapping):
                for dof in set(given) - set(DOFS):
                    raise unknown("degree of freedom", dof, DOFS, where)
                given = [given.get(dof, np.nan) for dof in DOFS]
            six = np.array(given, float)
            if six.shape != (6,) or np.isinf(six).any():
                raise OsteorigError(
                    f"In {where}, '{name}' needs six finite values (tx, ty, tz, rx, ry, rz), or "
                    "some of them by name."
                )
            joint = specimen.joints[name]
            six += origins[name]
            six[[dof not in joint.free for dof in DOFS]] = np.nan
            if np.isfinite(six).any():
                values.setdefault(name, np.full((6, len(frames)), np.nan))[:, column] = six
    return Keys(np.array(frames, float), values)


def interpolate(
    chain: Chain, nodes: Floats, states: Floats, times: Floats, *, smooth: bool = False
) -> Floats:
    """States (P, N) at `times` from states (P, K) at rising `nodes`, held beyond the ends.

    Each value uses the nodes where it is not NaN, and is NaN if there are none. Balls turn by
    their quaternions. `smooth` draws a cubic that never overshoots, in place of straight lines.
    """
    result = np.full((chain.size, len(times)), np.nan)
    single = np.ones(chain.size, bool)
    for link in chain.balls:
        rows, signs = link.zyx
        single[rows] = False
        known = np.isfinite(states[rows]).all(axis=0)
        if known.any():
            turns = quaternion(signs * states[rows][:, known])
            flips = np.einsum("kn,kn->n", turns[:, 1:], turns[:, :-1]) < 0
            turns[:, 1:] *= 1 - 2 * (np.cumsum(flips) % 2)
            result[rows] = signs * angles_of(_curves(nodes[known], turns, times, smooth))
    for row in np.flatnonzero(single):
        known = np.isfinite(states[row])
        if known.any():
            series = np.unwrap(states[row, known]) if chain.angular[row] else states[row, known]
            result[row] = _curves(nodes[known], series[None], times, smooth)[0]
    return result


def _curves(nodes: Floats, series: Floats, times: Floats, smooth: bool) -> Floats:
    if not smooth or len(nodes) < 3:
        return np.array([np.interp(times, nodes, row) for row in series])
    from scipy.interpolate import PchipInterpolator

    return PchipInterpolator(nodes, series, axis=1)(np.clip(times, nodes[0], nodes[-1]))
