"""The Patches step: selecting, growing and comparing joint surfaces."""

from ..common.classes import classes_in
from . import choice_operators, operators, panel, pictures, settings, transfer_operators

CLASSES = classes_in(settings, operators, choice_operators, transfer_operators, panel)
PROPERTIES = {"Scene.osteorig_patching": settings.OSTEORIG_PG_patching}


def unregister() -> None:
    """Free the pictures."""
    pictures.forget()
