"""What a calibration may move: each joint's functional frames, and the beads.

A bone's beads move as a whole only as far as the errors in their shape suggest, since that moves
them against its ACSs.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...anatomy.specimen import Specimen
from ...geometry.arrays import Floats
from ...geometry.transforms import DOFS, invert, relabelling, rigid
from ...geometry.twists import adjoint, rigid_motions
from ..marionette.batched_linalg import cross
from ..marionette.chain import Chain
from ..marionette.linear import Linearised
from ..marionette.rates import pose_of

SHIFT, TILT, BEAD = 0.06, np.radians(10.0), 0.03  # Lengths are shares of the specimen's size.
_ARTICULATION = 0.4


@dataclass(frozen=True, eq=False)
class Block:
    """Parameters that belong together.

    Attributes:
        link: The index of the joint's link, or of the link that carries the beads.
        kind: "shift" or "tilt" of a functional frame, along its own axes; the "shape" of a
            bone's beads, or their "cluster" as a whole.
        side: "fixed" or "mobile", for a frame.
        columns: Which of all the parameters they are.
        basis: For beads, their shifts (M, 3, K) along their link's axes for each parameter.
    """

    link: int
    kind: str
    side: str
    columns: slice
    basis: Floats


class Geometry:
    """The parameters of a chain, 0 for its own specimen. `prior` is a root of their covariance."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.size = chain, 0
        self.blocks: list[Block] = []
        for i, link in enumerate(chain.links):
            free = set(link.joint.free)
            kinds = ["shift"] * (not free >= set(DOFS[:3])) + ["tilt"] * (not free >= set(DOFS[3:]))
            for kind in kinds if link.parent >= 0 else ():
                for side in ("fixed", "mobile"):
                    self._add(i, kind, side, np.eye(3))
            if (own := chain.owner == i).any():
                for kind, shifts in zip(
                    ("shape", "cluster"), _shifts(chain.local[own]), strict=True
                ):
                    basis = np.zeros((len(own), *shifts.shape[1:]))
                    basis[own] = shifts
                    self._add(i, kind, "", basis)
        self.prior = self._prior()
        self.loosen(np.zeros(self.size))

    def misplacing(self, values: Floats) -> Floats:
        """One SD (M,) of each bead's place, over `BEAD`, as these errors of shape suggest."""
        shapes = {b.link: values[b.columns] ** 2 for b in self.blocks if b.kind == "shape"}
        every = np.concatenate(list(shapes.values()))
        own = [shapes[link].sum() / max(len(shapes[link]), 1) for link in self.chain.owner]
        return np.sqrt(np.maximum(own, every.sum() / max(len(every), 1)))

    def loosen(self, values: Floats) -> None:
        """Expect each cluster to be as far out as its beads are."""
        sizes = dict(zip(self.chain.owner, self.misplacing(values), strict=True))
        for block in (block for block in self.blocks if block.kind == "cluster"):
            count = block.basis.shape[-1]
            self.prior[block.columns, block.columns] = sizes[block.link] * np.eye(count)

    def _prior(self) -> Floats:
        """The parameters (K, K) that each of K independent errors of the anatomy gives.

        The articulated pose is nearly one that the joint can take. So an error in a fixed frame
        takes the mobile frame with it, and that has only a smaller one of its own.
        """
        prior, sizes = np.eye(self.size), {"tilt": TILT, "shift": SHIFT}
        parts = {"tilt": slice(0, 3), "shift": slice(3, 6)}
        for own in (block for block in self.blocks if block.side == "mobile"):
            link = self.chain.links[own.link]
            turn = relabelling(link.joint.order)[0]
            carried = adjoint(invert(turn.T @ pose_of(link.joint, link.rest) @ turn))
            prior[own.columns, own.columns] *= _ARTICULATION
            for other in (b for b in self.blocks if (b.link, b.side) == (own.link, "fixed")):
                share = sizes[other.kind] / sizes[own.kind]
                prior[own.columns, other.columns] = (
                    share * carried[parts[own.kind], parts[other.kind]]
                )
        return prior

    def _add(self, link: int, kind: str, side: str, basis: Floats) -> None:
        columns = slice(self.size, self.size + basis.shape[-1])
        self.blocks.append(Block(link, kind, side, columns, basis))
        self.size = columns.stop

    def specimen(self, values: Floats) -> Specimen:
        """The specimen with these parameters."""
        from scipy.spatial.transform import Rotation

        chain, specimen = self.chain, self.chain.specimen
        joints, markers = dict(specimen.joints), specimen.markers
        for block in (block for block in self.blocks if values[block.columns].any()):
            joint, own = joints[chain.links[block.link].joint.name], values[block.columns]
            turn = relabelling(joint.order)[0][:3, :3]
            if not block.side:
                axes = specimen.mechanism(specimen.joints[joint.name]).mobile[:3, :3] @ turn
                for name, shift in zip(chain.markers, block.basis @ own, strict=True):
                    bone, point = markers[name]
                    markers[name] = bone, point + axes @ shift * BEAD * chain.scale
                continue
            change = rigid(np.eye(3), turn @ own * SHIFT * chain.scale)
            if block.kind == "tilt":
                change = rigid(Rotation.from_rotvec(turn @ own * TILT).as_matrix())
            before = specimen.mechanism(joint)
            moved = {block.side: getattr(before, block.side) @ change}
            joints[joint.name] = replace(joint, functional=replace(before, **moved))
        return replace(specimen, joints=joints).with_markers(markers)

    def jacobian(self, fit: Linearised, values: Floats) -> Floats:
        """How the markers move (N, 3M, K) with each parameter, in a fit that has these."""
        posed, count = fit.posed, fit.state.shape[1]
        columns: list[Floats] = []
        for block in self.blocks:
            link = fit.whole.links[block.link]
            axes, origin = posed.axes[block.link], posed.origins[block.link]
            if not block.side:
                moves = np.einsum("mak,ain->nmik", block.basis * BEAD, axes)
                columns.append(moves.reshape(count, 3 * len(block.basis), moves.shape[-1]))
                continue
            # A frame that moves within the child takes the child the other way.
            sense = -1.0
            if block.side == "fixed":
                above = np.einsum("k,kin->in", link.mount[:3, 3], posed.axes[link.parent])
                axes, sense = posed.mounts[block.link], 1.0
                origin = posed.origins[link.parent] + above
            twists = np.concatenate([0.0 * axes, SHIFT * axes], axis=1)
            if block.kind == "tilt":
                twists = TILT * np.concatenate([axes, cross(origin, axes)], axis=1)
            columns.append(
                fit.motions(sense * twists, np.full(3, block.link)) @ self._local(block, values)
            )
        return np.concatenate(columns, axis=2)

    def _local(self, block: Block, values: Floats) -> Floats:
        """How a frame moves (3, 3), in its own tilted axes, with a block's parameters."""
        from scipy.spatial.transform import Rotation

        tilt = np.zeros(3)
        for other in self.blocks:
            if (other.link, other.side, other.kind) == (block.link, block.side, "tilt"):
                tilt = values[other.columns] * TILT
        # A change of a rotation vector acts about axes that are, on average, turned half as far.
        shares = [[1.0]] if block.kind == "shift" else np.linspace(0.1, 0.9, 5)[:, None]
        return Rotation.from_rotvec(-tilt * shares).as_matrix().mean(axis=0)


def _shifts(points: Floats) -> tuple[Floats, Floats]:
    """Orthonormal shifts (M, 3, K) of points (M, 3): those of their shape, and of them as one."""
    ways, sizes, _ = np.linalg.svd(rigid_motions(points - points.mean(axis=0)))
    whole, ways = int(np.sum(sizes > 1e-6)), ways.reshape(len(points), 3, -1)
    return ways[..., whole:], ways[..., :whole]
