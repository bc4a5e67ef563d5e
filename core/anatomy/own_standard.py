"""A specimen's own anatomy, saved as a standard for other specimens of its kind."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import OsteorigError
from ..files.atomic import PathLike, write_text
from ..geometry.transforms import DOFS
from . import fields
from .directions import built_form
from .joint import Joint
from .joint_fields import new_joint
from .play import held
from .specimen import Segment, Specimen
from .standard_file import expanded, standard_from_table
from .storage import plain


def save_standard(path: PathLike, specimen: Specimen, *, title: str = "") -> Path:
    """Write the specimen's standard, with its own segments, patches, landmarks and joints added.

    Only what holds for other specimens is written: rules and settings, but no coordinates. A marker
    that a rule names becomes a landmark. Measures and named poses are left out.
    """
    import tomli_w

    path, base = Path(path), specimen.definition
    if path.suffix.lower() != ".toml":
        raise OsteorigError(f"Cannot write a standard as {path.name}. End its name in .toml.")
    table = deepcopy(dict(base.table))
    origin = f"Saved from the specimen '{specimen.name}'."
    table |= {
        "title": title or path.stem,
        "source": f"{origin} {base.source * bool(base.segments)}".strip(),
    }
    segments, joints = (expanded(table.get(key, {})) for key in ("segments", "joints"))
    for segment in specimen.segments.values():
        _add_segment(segments.setdefault(segment.name, {}), specimen, segment)
    for name, joint in specimen.joints.items():
        if name in joints or joint.parent or joint.free != DOFS or joint.limits:
            _check_axes(specimen, joint)
            joints[name] = _joint_entry(specimen, joint)
    # Each joint now states its own order and signs.
    joints |= {
        name: _joint_entry(specimen, base.joints[name])
        for name in joints.keys() - specimen.joints.keys()
    }
    table = {key: item for key, item in table.items() if key not in ("order", "left_negated")}
    table |= {"segments": segments, "joints": joints}
    standard_from_table(path.stem, table)
    return write_text(path, tomli_w.dumps(table))


def _add_segment(entry: dict[str, Any], specimen: Specimen, segment: Segment) -> None:
    """Add to a segment's table the rules that its standard lacks, and what those rules need."""
    spec, form = specimen.definition.segments.get(segment.name), built_form(specimen, segment)
    if spec and not form:
        return
    usual, known = form.axes if form else {}, spec.features if spec else {}
    rules = {name: rule for name, rule in segment.rules.items() if rule != usual.get(name)}
    named = sorted({name for rule in rules.values() for name in rule.points | rule.directions})
    needs = list(dict.fromkeys([*(form.needs if form else ()), *segment.fits, *named]))
    for name in (name for name in needs if name not in known):
        fit = segment.fits.get(name)
        kind, own = ("patches", {"shape": fit.shape}) if fit else ("landmarks", {})
        entry.setdefault(kind, {})[name] = own
    for name, other in spec.forms.items() if spec else ():
        entry.setdefault("forms", {}).setdefault(name, {})["needs"] = list(other.needs)
    built = entry.setdefault("forms", {}).setdefault(form.name if form else "whole", {})
    built["needs"] = needs
    built["axes"] = expanded(built.get("axes", {})) | {
        n: fields.rule_table(r) for n, r in rules.items()
    }


def _check_axes(specimen: Specimen, joint: Joint) -> None:
    """Refuse axes that another specimen could not make: neither a rule, nor the copy of one."""
    if joint.parent is None:
        return
    ends = (joint.parent, joint.fixed_axes), (joint.child, joint.mobile_axes)
    ruled = sum(axes in specimen.segments[end].rules for end, axes in ends)
    if not ruled or (ruled == 1 and np.abs(specimen.articulated(joint)[3:]).max() > 1e-3):
        raise OsteorigError(
            f"Joint '{joint.name}' has axes that were placed or imported, which fit this specimen "
            "alone. Make them from patches or landmarks, or remove the joint."
        )


def _joint_entry(specimen: Specimen, joint: Joint) -> dict[str, Any]:
    """The settings in which a joint differs from the plainest one between its segments.

    The play that it declares becomes the default for other specimens.
    """
    ends = {"parent": joint.parent, "child": joint.child}
    own = {dof: size / (specimen.size if dof[0] == "t" else 1) for dof, size in joint.play.items()}
    own = {**specimen.definition.play.joints.get(joint.name, {}), **own}
    play = {dof: own[dof] for dof in held(joint) if dof in own}
    general = replace(joint, pivot=(0.0, 0.0, 0.0), play=play, functional=None)
    usual = plain(new_joint(joint.name, ends))
    changed = {key: value for key, value in plain(general).items() if value != usual.get(key)}
    return {key: name for key, name in ends.items() if name} | changed
