"""Posing the marionette by hand: named poses, sliders, rotoscoping and markerless IK."""

from ..common.classes import classes_in
from . import joint_operators, named, operators, panel, play_operators, sliders

CLASSES = classes_in(sliders, joint_operators, play_operators, operators, panel, named)
PROPERTIES = {"Collection.osteorig_sliders": sliders.OSTEORIG_PG_sliders}
