"""The planner's sample motion and allowed sites, from files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..anatomy.posing import checked_zero
from ..anatomy.specimen import Specimen
from ..errors import OsteorigError, unknown
from ..files.atomic import PathLike
from ..files.beads import read_beads
from ..files.joints import read_joint_table
from ..files.kinds import identify
from ..files.meshes import MESH_SUFFIXES, read_mesh
from ..files.slicer import is_markups
from ..geometry.arrays import Floats
from ..geometry.tracks import JointTracks
from ..kinematics.angles import with_zero
from ..progress import Steps
from ..tracking.marionette.solve import solve_steps
from .solving import read_trial


def motion_steps(
    specimen: Specimen, path: PathLike, *, zero: str = "reference", unit: str | None = None
) -> Steps[JointTracks]:
    """A sample motion, counted from the reference pose.

    The file is an angle table that is counted from `zero`, or a trial of the specimen's own
    markers, in `unit`, which is solved.
    """
    checked_zero(zero)
    if identify(path) != "joints":
        solution = yield from solve_steps(specimen, read_trial(path, None, unit))
        notes = tuple(f"In the sample trial: {text}" for text in solution.warnings)
        return replace(solution.angles, warnings=notes)
    table = read_joint_table(path)
    if np.isinf(table.values).any() or Path(path).name.endswith(".uncertainty.csv"):
        raise OsteorigError(f"{Path(path).name} holds uncertainties. Choose the table of angles.")
    return with_zero(specimen, replace(table, zero=zero), "reference")


def read_sites(specimen: Specimen, segment: str, path: PathLike) -> dict[str, tuple[str, Floats]]:
    """A segment's allowed sites: the points of a bead file, or the vertices of a mesh.

    They are in the segment's mesh coordinates, and are named `<segment>.<point>`.
    """
    if segment not in specimen.segments:
        raise unknown("segment", segment, specimen.segments, "the sites")
    if Path(path).suffix.lower() in MESH_SUFFIXES:
        vertices = read_mesh(path).vertices
        first = np.sort(np.unique(vertices, axis=0, return_index=True)[1])
        points = {str(index): vertices[index] for index in first}
    else:
        bones = specimen.segments[segment].meshes if is_markups(path) else ()
        spaces = (read_mesh(bone).space for bone in bones if Path(bone).is_file())
        points = read_beads(path, space=next(filter(None, spaces), ""))
    return {f"{segment}.{name}": (segment, point) for name, point in points.items()}
