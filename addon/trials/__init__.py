"""Marker trials on the marionette: importing, solving, salvaging and exporting them."""

from ..common.classes import classes_in
from . import (
    distances,
    distances_panel,
    operators,
    panel,
    uncertainty_operators,
    uncertainty_panels,
)

CLASSES = classes_in(
    operators, uncertainty_operators, panel, uncertainty_panels, distances, distances_panel
)
