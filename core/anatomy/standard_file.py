"""Reading and checking the table of a standard's TOML file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import OsteorigError, listing, unknown
from ..fits.result import SHAPES
from . import fields
from .compass import LINES, WORDS
from .joint import Joint
from .joint_fields import JOINT_KEYS, new_joint, read_joint_fields
from .play import check_held
from .standard import (
    PICTURES,
    SIDES,
    Checks,
    Cue,
    FeatureSpec,
    Form,
    LimbSpec,
    SegmentSpec,
    Standard,
    UsualPlay,
    split_side,
)
from .tree import parents_first

_KEYS = (
    "title",
    "source",
    "groups",
    "order",
    "left_negated",
    "sides",
    "segments",
    "joints",
    "limbs",
    "play",
)
_JOINT_KEYS = tuple(key for key in JOINT_KEYS if key != "functional")
_SEGMENT_KEYS = ("label", "hints", "optional", "patches", "landmarks", "forms")
_LANDMARK_KEYS = ("label", "include", "advice")
_PATCH_KEYS = (
    *_LANDMARK_KEYS,
    "shape",
    "toward",
    "cues",
    "majority",
    "hollow",
    "checks",
    "picture",
)
_CUE_KEYS = ("says", "what", "lies", "scale", "most", "from", "between", "gives_way")
_MOST_SHARE = 0.2
_EVIDENCE = ("patch", "centre", "child", "shaft")


def standard_from_table(name: str, table: object) -> Standard:
    """The standard that a table describes. A fault is an error that names its key."""
    source = fields.table(table, "the standard", _KEYS)
    title = fields.text(fields.required(source, "title", "The standard"), "title")
    segments = _each_side(source, "segments", "", _segment)
    joints = _each_side(source, "joints", "", partial(_joint, standard=source))
    for joint in joints.values():
        _check_joint(joint, segments)
    moved = {joint.child for joint in joints.values()}
    roots = {
        f"{own} root": new_joint(f"{own} root", {"child": own}) for own in segments.keys() - moved
    }
    parents_first(roots | joints)
    limbs = _each_side(source, "limbs", "", lambda _, entry, where: _limb(entry, where, joints))
    features = (feature for spec in segments.values() for feature in spec.features.values())
    groups = [
        *fields.names(source.get("groups", []), "groups"),
        *(group for feature in features for group in feature.advice),
        *(g for spec in segments.values() for form in spec.forms.values() for g in form.groups),
    ]
    origin = fields.text(source.get("source", ""), "source")
    sides = fields.each(source.get("sides", {}), "sides", fields.number, ("size", "skew"))
    play = _usual_play(source.get("play", {}), joints)
    joints = {key: replace(joint, play={}) for key, joint in joints.items()}
    return Standard(
        name, title, origin, (*dict.fromkeys(groups),), segments, joints, limbs, source, sides, play
    )


def _usual_play(value: object, joints: Mapping[str, Joint]) -> UsualPlay:
    """The defaults of the table `play`, and those that joints give for themselves."""
    keys = ("rotation", "long_axis", "translation", "beads")
    given = dict(fields.table(value, "play", ("source", *keys)))
    own = {name: joint.play for name, joint in joints.items() if joint.play}
    usual = "the standard's own figures" if given or own else UsualPlay.source
    source = fields.text(given.pop("source", usual), "play.source")
    sizes = fields.each(given, "play", fields.deviation)
    lengths = {f"play.{key}": sizes.get(key, 0.0) for key in keys[2:]}
    for name, play in own.items():
        check_held(joints[name])
        lengths |= {f"joints.{name}.play.{dof}": play[dof] for dof in play if dof[0] == "t"}
    for where, share in lengths.items():
        if share > _MOST_SHARE:
            raise OsteorigError(
                f"{where} is {share:g}, but a standard has no unit. Give a share of the longest "
                f"segment's length, such as 0.02, and at most {_MOST_SHARE:g}."
            )
    return UsualPlay(source, **sizes, joints=own)


def expanded(entries: Mapping[str, Any]) -> dict[str, Any]:
    """The entries of the midline, then a right and a left copy of those named with "{side}"."""
    found = {key: item for key, item in entries.items() if "{side}" not in key}
    for side in SIDES:
        found |= _filled({key: item for key, item in entries.items() if "{side}" in key}, side)
    return found


def _filled(value: Any, side: str) -> Any:
    if isinstance(value, str):
        return value.replace("{side}", side).replace("{Side}", side.capitalize())
    if isinstance(value, dict):
        return {_filled(key, side): _filled(item, side) for key, item in value.items()}
    return [_filled(item, side) for item in value] if isinstance(value, list) else value


def _each_side(
    source: Mapping[str, Any], key: str, where: str, read: Callable[[str, Any, str], fields.Value]
) -> dict[str, fields.Value]:
    place = f"{where}.{key}".lstrip(".")
    entries = expanded(fields.table(source.get(key, {}), place))
    return {name: read(name, entry, f"{place}.{name}") for name, entry in entries.items()}


def _segment(name: str, value: object, where: str) -> SegmentSpec:
    source, (stem, side) = fields.table(value, where, _SEGMENT_KEYS), split_side(name)
    patches = _each_side(source, "patches", where, _patch)
    landmarks = _each_side(source, "landmarks", where, _landmark)
    for twice in patches.keys() & landmarks.keys():
        raise OsteorigError(f"{where}: '{twice}' is both a patch and a landmark. Keep one.")
    for patch in patches.values():
        if (other := patch.checks.apart_from) and other not in patches:
            raise unknown("patch", other, patches, f"{where}.patches.{patch.name}.checks")
    features = patches | landmarks
    forms = _each_side(source, "forms", where, partial(_form, features=features, side=side))
    return SegmentSpec(
        name,
        label=fields.text(source.get("label", _in_words(f"{side} {stem}")), f"{where}.label"),
        side=side,
        hints=tuple(map(str.lower, fields.names(source.get("hints", stem), f"{where}.hints"))),
        patches=patches,
        landmarks=landmarks,
        forms=forms or {"whole": _form("whole", {}, where, features, side)},
        optional=fields.flag(source.get("optional", False), f"{where}.optional"),
    )


def _landmark(
    name: str, value: object, where: str, keys: Iterable[str] = _LANDMARK_KEYS
) -> FeatureSpec:
    source = fields.table(value, where, keys)
    return FeatureSpec(
        name,
        label=fields.text(source.get("label", _in_words(name)), f"{where}.label"),
        include=fields.text(source.get("include", ""), f"{where}.include"),
        advice=fields.each(source.get("advice", {}), f"{where}.advice", fields.text),
    )


def _patch(name: str, value: Any, where: str) -> FeatureSpec:
    words = _landmark(name, value, where, _PATCH_KEYS)
    shape = fields.choice(fields.required(value, "shape", where), where, "shape", SHAPES)
    toward = fields.choice(value.get("toward", ""), f"{where}.toward", "direction", ["", *WORDS])
    cues = value.get("cues", [])
    if toward and shape != "cylinder":
        raise OsteorigError(f"{where} is a {shape}. Only a cylinder's axis points 'toward' a side.")
    if not isinstance(cues, list) or (cues and not toward):
        raise OsteorigError(f"{where}.cues must be a list of tables, beside 'toward'.")
    return replace(
        words,
        shape=shape,
        toward=toward,
        cues=tuple(_cue(cue, f"{where}.cues") for cue in cues),
        majority=fields.flag(value.get("majority", False), f"{where}.majority"),
        hollow=fields.flag(value["hollow"], f"{where}.hollow") if "hollow" in value else None,
        checks=_checks(value.get("checks", {}), f"{where}.checks", shape),
        pictures=_pictures(value.get("picture", {}), f"{where}.picture"),
    )


def _checks(value: object, where: str, shape: str) -> Checks:
    def limits(pair: object, at: str) -> tuple[float, ...]:
        least, most = fields.numbers(pair, (2,), at).tolist()
        if not 0 <= least < most:
            raise OsteorigError(f"{at} must be the least and then the most, such as [0.03, 0.2].")
        return least, most

    readers: dict[str, Callable[[Any, str], Any]] = {
        "width": limits,
        "end": partial(fields.choice, kind="end", known=("proximal", "distal")),
        "apart_from": fields.text,
    }
    if shape == "sphere":
        readers |= {"radius": limits, "socket": fields.text, "socket_share": limits}
    if shape == "cylinder":
        across = partial(fields.choice, kind="direction", known=LINES)
        readers |= {"radius": limits, "across": across, "skew": fields.number}
    source = fields.table(value, where, readers)
    return Checks(**{key: readers[key](item, f"{where}.{key}") for key, item in source.items()})


def _pictures(value: object, where: str) -> dict[str, str]:
    named = {"": value} if isinstance(value, str) else value
    return fields.each(named, where, partial(fields.choice, kind="picture", known=PICTURES))


def _cue(value: object, where: str) -> Cue:
    source = fields.table(value, where, _CUE_KEYS)
    sizes = {
        key: fields.number(source[key], f"{where}.{key}")
        for key in ("scale", "most", "gives_way")
        if key in source
    }
    if min(sizes.values(), default=1.0) <= 0:
        raise OsteorigError(f"{where}: {listing(sizes)} must be above 0.")
    cue = Cue(
        fields.text(fields.required(source, "says", where), f"{where}.says"),
        fields.choice(fields.required(source, "what", where), where, "evidence", _EVIDENCE),
        fields.choice(fields.required(source, "lies", where), where, "direction", WORDS),
        origin=fields.names(source.get("from", []), f"{where}.from"),
        between=tuple(fields.numbers(source.get("between", [0, 1]), (2,), f"{where}.between")),
        **sizes,
    )
    if cue.what == "centre" and not cue.origin:
        raise OsteorigError(f"{where}: a cue on the centre needs 'from', the points to count from.")
    return cue


def _form(
    name: str, value: object, where: str, features: Mapping[str, FeatureSpec], side: str
) -> Form:
    source = fields.table(value, where, ("label", "needs", "groups", "axes", *LINES))
    needs = fields.names(source.get("needs", list(features)), f"{where}.needs")
    for need in set(needs) - set(features):
        raise unknown("patch or landmark", need, features, f"{where}.needs")
    axes = _each_side(
        source,
        "axes",
        where,
        lambda own, rule, at: fields.read_rule(rule, at, "left" in (side, split_side(own)[1])),
    )
    directions = {
        word: fields.read_direction(source[word], f"{where}.{word}", side == "left")
        for word in LINES
        if word in source
    }
    lines = [*directions.values(), *(d for rule in axes.values() for d in (rule.exact, rule.near))]
    named = [
        *(rule.origin for rule in axes.values()),
        *(line.names for line in lines),
        *(cue.origin for need in needs for cue in features[need].cues),
    ]
    for used in set().union(*named) - set(needs):
        raise unknown("patch or landmark", used, needs, f"{where}, whose 'needs' must list it")
    for line in lines:
        if line.along and features[line.along].shape not in ("cylinder", "plane"):
            raise OsteorigError(
                f"{where}: '{line.along}' has no axis to go 'along'. Name a cylinder or a plane, "
                "or give 'from' and 'to'."
            )
    label = fields.text(source.get("label", _in_words(name)), f"{where}.label")
    groups = fields.names(source.get("groups", []), f"{where}.groups")
    return Form(name, label, needs, axes, directions, groups)


def _joint(name: str, value: object, where: str, standard: Mapping[str, Any]) -> Joint:
    own = dict(fields.table(value, where, (*_JOINT_KEYS, "left_negated")))
    fields.required(own, "child", where)
    left = own.pop("left_negated", standard.get("left_negated", []))
    shared = {"order": standard.get("order", "zyx")}
    if split_side(name)[1] == "left":
        shared["negated"] = left
    return new_joint(name, read_joint_fields(shared | own, where))


def _check_joint(joint: Joint, segments: Mapping[str, SegmentSpec]) -> None:
    where = f"joints.{joint.name}"
    ends = {joint.parent: joint.fixed_axes, joint.child: joint.mobile_axes}
    lacking = []
    for end, axes in ends.items():
        if end is not None and end not in segments:
            raise unknown("segment", end, segments, where)
        if end and any(axes not in form.axes for form in segments[end].forms.values()):
            lacking.append((end, axes))
    if joint.parent == joint.child:
        raise OsteorigError(f"{where} joins '{joint.child}' to itself. Name two segments.")
    for patch in segments[joint.child].patches.values():
        known = segments[joint.parent].patches if joint.parent else {}
        if patch.checks.socket and patch.checks.socket not in known:
            at = f"segments.{joint.child}.patches.{patch.name}.checks"
            raise unknown("socket", patch.checks.socket, known, at)
    # One side may copy the other's axes, if they bear the joint's name.
    if len(lacking) == 2 or any(axes != joint.name for _, axes in lacking):
        end, axes = lacking[-1]
        raise OsteorigError(f"{where} needs the axes '{axes}' in every form of '{end}'. Add them.")


def _limb(value: object, where: str, joints: Mapping[str, Joint]) -> LimbSpec:
    source = fields.table(value, where, ("joints", "stance"))
    names = fields.names(fields.required(source, "joints", where), f"{where}.joints")
    for name in set(names) - set(joints):
        raise unknown("joint", name, joints, where)
    row = [joints[name] for name in names]
    if len(row) != 3 or [joint.parent for joint in row[1:]] != [joint.child for joint in row[:2]]:
        raise OsteorigError(f"{where}.joints must be three joints in a row, from the top down.")
    stance = fields.each(source.get("stance", {}), f"{where}.stance", fields.number, joints)
    if stance and not (set(names) <= set(stance) and stance[names[1]]):
        raise OsteorigError(f"{where}.stance needs all of {listing(names)}, with the second bent.")
    return LimbSpec(names, stance)


def _in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()
