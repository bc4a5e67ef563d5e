"""The smoothest series through a few candidates a frame, by dynamic programming."""

import numpy as np

from ...geometry.arrays import Floats

_LEAST_KINK = 0.004


class Paths:
    """The paths through K candidates at each of A times.

    A path is charged for each step and each change of velocity in its candidates' `features`
    (A, K, D). The second tells two branches that cross from two that touch. Each is measured
    against what is usual in the series, and against the variance `blur` (A,) that noise gives the
    features. Both charges grow only as a logarithm, so that unrelated poses are judged by their
    scores. The first candidate of each time is the likeliest alone.
    """

    def __init__(self, times: Floats, features: Floats, blur: Floats) -> None:
        if len(times) < 3:
            return
        lengths = np.einsum("akd,akd->ak", features, features)
        steps = lengths[:-1, :, None] + lengths[1:, None]
        steps = np.maximum(steps - 2 * features[:-1] @ features[1:].swapaxes(1, 2), 0.0)
        stride = np.median(steps.min(axis=(1, 2))) + 2.0 * (blur[1:] + blur[:-1]) + _LEAST_KINK**2
        self._steps = 3.0 * np.log1p(steps / (2.0 * stride[:, None, None]))
        kinks = _kinks(times, features)
        usual = 4.0 * (np.median(kinks[:, 0, 0, 0]) + blur[1:-1]) + blur[:-2] + blur[2:]
        self._kinks = 3.0 * np.log1p(kinks / (usual + _LEAST_KINK**2)[:, None, None, None])

    def costs(self, scores: Floats) -> Floats:
        """The cost (B, A, K) of the cheapest path through each candidate, for B sets of scores."""
        sets, count, width = scores.shape
        if count < 3:
            least = scores.min(axis=2, keepdims=True)
            return scores - least + least.sum(axis=1, keepdims=True)
        own = scores.transpose(1, 2, 0)
        pairs = self._steps[..., None] + own[1:, None]
        pairs[0] += own[0, :, None]
        triples = self._kinks[..., None] + pairs[1:, None]
        # The sweep back is a sweep ahead in reversed time, so one loop does both.
        both = np.concatenate([triples, triples[::-1].swapaxes(1, 3)], axis=-1)
        reached = np.zeros((count - 1, width, width, 1, 2 * sets))
        reached[0, :, :, 0, :sets] = pairs[0]
        for before, step, after in zip(reached, both, reached[1:, :, :, 0], strict=False):
            np.minimum.reduce(before + step, axis=0, out=after)
        through = reached[..., 0, :sets] + reached[::-1, ..., 0, sets:].swapaxes(1, 2)
        return np.concatenate([through[:1].min(axis=2), through.min(axis=1)]).transpose(2, 0, 1)


def _kinks(times: Floats, features: Floats) -> Floats:
    """Each candidate's squared distance (A - 2, K, K, K) from the line between two neighbours."""
    share = ((times[1:-1] - times[:-2]) / (times[2:] - times[:-2]))[:, None, None]
    middle = features[1:-1]
    before, after = (1 - share) * features[:-2], share * features[2:]
    lengths = [np.sum(part**2, axis=-1) for part in (before, middle, after)]
    squares = (
        lengths[0][:, :, None, None]
        + lengths[1][:, None, :, None]
        + lengths[2][:, None, None, :]
        - 2 * (before @ middle.swapaxes(1, 2))[:, :, :, None]
        - 2 * (middle @ after.swapaxes(1, 2))[:, None]
        + 2 * (before @ after.swapaxes(1, 2))[:, :, None]
    )
    return np.maximum(squares, 0.0)
