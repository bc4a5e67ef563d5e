"""Evidence on whole bones, such as X-ray images give, as terms of the solver's objective."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.arrays import Floats, Ints
from ...geometry.transforms import invert
from ...geometry.twists import twist_between
from .chain import Chain, Posed


@dataclass(frozen=True, eq=False)
class BoneTerms:
    """For K links in N frames, the cost `|rows @ twist - wanted|^2`, in the state's units.

    The twist is a bone's small motion away from its anchor, in the bone's own axes.

    Attributes:
        links: (K,) their places in the chain.
        mounts: Each bone's own axes in its link's (K, 4, 4).
        anchors: Those axes in the ground's (N, K, 4, 4).
        rows, wanted: (N, K, 6, 6) and (N, K, 6); 0 where there is no evidence.
    """

    links: Ints
    mounts: Floats
    anchors: Floats
    rows: Floats
    wanted: Floats

    def at(self, frames: Ints | slice) -> BoneTerms:
        """The terms of some of the frames."""
        anchors, rows, wanted = self.anchors[frames], self.rows[frames], self.wanted[frames]
        return replace(self, anchors=anchors, rows=rows, wanted=wanted)

    def jacobian(self, chain: Chain, posed: Posed) -> Floats:
        """How the residuals change (N, 6K, P) with the state."""
        weighted = self.rows @ bone_twists(chain, posed, self.links, self.mounts)
        return weighted.reshape(len(weighted), -1, chain.size)

    def residuals(self, posed: Posed) -> Floats:
        """What is still wanted (N, 6K)."""
        moved = twist_between(self.anchors, bone_poses(posed, self.links, self.mounts))
        return (self.wanted - (self.rows @ moved[..., None])[..., 0]).reshape(len(moved), -1)


def bone_poses(posed: Posed, links: Ints, mounts: Floats) -> Floats:
    """Axes that some links carry, in the ground's (N, K, 4, 4)."""
    poses = np.zeros((posed.twists.shape[2], len(links), 4, 4))
    poses[..., 3, 3] = 1.0
    for column, link in enumerate(links):
        poses[:, column, :3, :3] = posed.axes[link].T
        poses[:, column, :3, 3] = (posed.origins[link] + posed.roots[link]).T
    return poses @ mounts


def bone_twists(chain: Chain, posed: Posed, links: Ints, mounts: Floats) -> Floats:
    """How those axes move (N, K, 6, P), as they see it, with a step in each row of the state."""
    poses, twists = bone_poses(posed, links, mounts), posed.twists.T
    moves = np.zeros((*poses.shape[:2], 6, chain.size))
    for column, link in enumerate(links):
        rows, back = chain.links[link].lineage, poses[:, column, :3, :3].swapaxes(1, 2)
        place, own = poses[:, column, :3, 3] - posed.roots[link].T, twists[..., rows]
        drift = own[:, 3:] + np.cross(own[:, :3], place[..., None], axis=1)
        moves[:, column, :, rows] = np.moveaxis(np.hstack([back @ own[:, :3], back @ drift]), -1, 0)
    return moves


def segment_poses(chain: Chain, state: Floats) -> dict[str, Floats]:
    """The `world_from_mesh` (N, 4, 4) of each of a chain's segments."""
    links = np.arange(len(chain.links))
    poses = bone_poses(chain.pose(state), links, np.eye(4))
    poses[..., :3, 3] *= chain.scale
    return {
        link.joint.child: chain.specimen.ground @ own @ invert(chain.mobile(link.joint))
        for link, own in zip(chain.links, poses.swapaxes(0, 1), strict=True)
    }
