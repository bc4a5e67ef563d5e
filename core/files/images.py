"""X-ray images and CT stacks, as arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import OsteorigError
from .atomic import PathLike

MOST_PIXELS = 50_000_000
MOST_VOXELS = 200_000_000


def read_image(path: PathLike) -> NDArray[np.number]:
    """An image's grey levels (H, W), top row first. Those of more than 8 bits are kept."""
    with _opened(Path(path)) as image:
        if getattr(image, "n_frames", 1) > 1:
            raise OsteorigError(
                f"{Path(path).name} has several pages. Save one file for each frame."
            )
        return _grey(image)


def read_stack(path: PathLike) -> NDArray[np.number]:
    """The pages of a TIFF stack, by column, row and page (X, Y, Z)."""
    from PIL.ImageSequence import Iterator as Pages

    path = Path(path)
    with _opened(path) as image:
        pages = getattr(image, "n_frames", 1)
        if pages < 3:
            raise OsteorigError(
                f"{path.name} is one image, not a CT stack. Save all the slices as one TIFF."
            )
        if pages * image.width * image.height > MOST_VOXELS:
            raise OsteorigError(
                f"{path.name} is over the limit of {MOST_VOXELS:,} voxels. Crop it to the bone."
            )
        return np.stack([_grey(page) for page in Pages(image)]).T


def _grey(image: Any) -> NDArray[np.number]:
    return np.asarray(image if image.mode[0] in "IF" else image.convert("L"))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from PIL import Image

    large = f"{path.name} is over the limit of {MOST_PIXELS:,} pixels. Export smaller images."
    try:
        with Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise OsteorigError(large)
            yield image
    except Image.DecompressionBombError:
        raise OsteorigError(large) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        cause = "is damaged, or is no image" if path.is_file() else "does not exist"
        raise OsteorigError(f"{path.name} {cause}. Export it again as TIF, PNG or JPG.") from error
