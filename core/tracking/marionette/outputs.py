"""From the solver's state to joint angles."""

from __future__ import annotations

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.tracks import JointTracks
from .chain import Chain
from .keys import interpolate
from .problem import Problem
from .reporting import reported


def angles_of_state(problem: Problem, state: Floats) -> JointTracks:
    """Every joint's values, counted from the reference pose.

    A joint has them in a tracked frame if a marker is tracked at or below it, if it is keyed, or
    if it cannot move.
    """
    specimen, keys, tracks = problem.chain.specimen, problem.keys, problem.tracks
    whole = Chain(specimen, (), joints=list(specimen.joints), by_angle=keys.by_angle)
    driven = {link.joint.name: i for i, link in enumerate(problem.chain.links)}
    if set(keys.values) - set(driven):
        keyed = interpolate(
            whole, keys.frames, keys.states(whole), problem.frames.times, smooth=True
        )
        keyed = whole.confined(np.where(np.isfinite(keyed), keyed, whole.rest))
    values = np.full((len(whole.links), 6, len(tracks.frames)), np.nan)
    for column, link in enumerate(whole.links):
        name = link.joint.name
        given = name in keys.values or not link.joint.free
        if name in driven:
            own = reported(problem.chain, problem.chain.links[driven[name]], state)
            own[:, ~(problem.frames.layouts.marked[driven[name]] | given)] = np.nan
        elif given:
            own = reported(whole, link, keyed if link.rows else whole.rest)
        else:
            continue
        values[column][:, problem.rows] = own * whole.units[:, None]
        values[column] = link.joint.unwrapped(values[column].T).T
    series = np.ascontiguousarray(np.moveaxis(values, -1, 0))
    return JointTracks.on(tracks, specimen.joints, series, unit=specimen.unit)
