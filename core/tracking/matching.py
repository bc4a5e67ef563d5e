"""Which of a trial's markers is which known bead: by name, then by geometry."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import permutations

import numpy as np

from ..errors import OsteorigError, listing
from ..geometry.arrays import Floats
from ..geometry.tracks import MarkerTracks
from ..kinematics.measures import Beads
from ..patches.naming import plain_name
from ..units import METRES_PER_UNIT, UNSTATED, conversion, metres_per, significant
from .spacing import (
    RIVAL,
    Assignment,
    Spacing,
    TooManyMarkersError,
    assignments,
    chance_of,
    distances_between,
    size_of,
)

_STEADY = 0.02
_Chosen = dict[str, dict[int, int]]
_MOST_CHANCE = 1e-3


@dataclass(frozen=True)
class Pair:
    """A bone's bead, the trial's marker for it and that marker's column.

    `position` (3,) is the bead's in the scan. `by` is "name", "similar name" or "geometry".
    """

    bone: str
    bead: str
    marker: str
    column: int
    by: str
    position: Floats = field(compare=False)


@dataclass(frozen=True, eq=False)
class MarkerMatch:
    """The outcome of `match_markers`.

    Attributes:
        tracks: One column for each of `pairs`, under the bead's name and in the beads' unit. Its
            warnings are the trial's, then the match's.
        untracked: Bone and name of each bead that has no marker.
        unused: The trial's markers that are no known bead.
    """

    pairs: tuple[Pair, ...]
    tracks: MarkerTracks
    untracked: tuple[tuple[str, str], ...]
    unused: tuple[str, ...]
    warnings: tuple[str, ...]

    def lines(self) -> list[str]:
        """The match in words, a bead to a line."""
        found = [f"{pair.bone}: {pair.bead} = {pair.marker} (by {pair.by})" for pair in self.pairs]
        return found + [f"{bone}: {bead} is not in the trial" for bone, bead in self.untracked]


def match_markers(tracks: MarkerTracks, beads: Beads, *, unit: str | None = None) -> MarkerMatch:
    """Find each bead among the trial's markers.

    Names are compared whatever their case, punctuation, filter suffix or numbering, as long as
    only one pairing results. Beads that remain are recognised by the distances between them, and so
    are beads whose names those distances contradict; both bring a warning. Where names are in
    use, the other markers may be no beads at all, so they are left unused unless they fit in one
    way only, and better than by chance. If `unit` (the beads') and the trial's unit are both known,
    the tracks are converted.

    Raises:
        OsteorigError: If nothing matches, if no name does and two pairings fit equally, or if the
            distances show that the trial and the beads are in different units.
    """
    scale = conversion(tracks.unit, unit)
    unit = None if unit == UNSTATED else unit
    tracks = tracks.scaled(scale)
    beads = {bone: held for bone, held in beads.items() if held}
    points = {bone: np.array(list(held.values()), float) for bone, held in beads.items()}
    spacing = Spacing(tracks.values)
    named = _by_name(tracks.names, beads)
    _check_scale(_scale_of(spacing, points, named), unit)
    chosen, warnings = _by_geometry(spacing, beads, points, named, tracks.names)
    if not any(chosen.values()):
        _check_scale(_scale_that_fits(spacing, points), unit)
        raise OsteorigError(
            f"None of the trial's markers ({listing(tracks.names)}) matches a known bead "
            f"({listing(name for held in beads.values() for name in held)}), by name or by the "
            "distances between them. Check that the trial is of this animal, and give the markers "
            "the names of their beads."
        )
    pairs, untracked = [], []
    for bone, held in beads.items():
        for index, bead in enumerate(held):
            column = chosen[bone].get(index)
            if column is None:
                untracked.append((bone, bead))
                continue
            marker = tracks.names[column]
            alike = "name" if marker == bead else "similar name"
            by = alike if named[bone].get(index) == column else "geometry"
            pairs.append(Pair(bone, bead, marker, column, by, points[bone][index]))
    columns = [pair.column for pair in pairs]
    unused = [name for column, name in enumerate(tracks.names) if column not in columns]
    if guessed := [f"{pair.marker} is {pair.bead}" for pair in pairs if pair.by == "geometry"]:
        warnings.append(f"Matched by the distances between beads, not by name: {listing(guessed)}.")
    if unused:
        warnings.append(_unused_warning(unused, [bead for _, bead in untracked]))
    chosen_names = tuple(pair.marker for pair in pairs)
    found = replace(tracks, names=chosen_names, values=tracks.values[:, columns])
    matched = replace(
        found.renamed(pair.bead for pair in pairs),
        unit=unit or tracks.unit,
        warnings=(*tracks.warnings, *warnings),
    )
    return MarkerMatch(tuple(pairs), matched, tuple(untracked), tuple(unused), tuple(warnings))


def markers_named(markers: tuple[str, ...], beads: Beads) -> dict[str, str]:
    """The bead of each marker whose name says which it is, however loosely."""
    named = _by_name(markers, beads).items()
    return {markers[m]: list(beads[bone])[b] for bone, own in named for b, m in own.items()}


def _unnumbered(name: str) -> str:
    return re.sub(r"^<\d*>|<\d*>$", "", plain_name(name))


def _by_name(markers: tuple[str, ...], beads: Beads) -> _Chosen:
    """Pair names under ever looser spellings, wherever a spelling is unique on both sides."""
    known = [(bone, index, bead) for bone in beads for index, bead in enumerate(beads[bone])]
    spellings: list[tuple[Callable[[str], str], str]] = [
        (str, "{bead}"),
        (plain_name, "{bead}"),
        (plain_name, "{bone} {bead}"),
        (lambda name: plain_name(name.rpartition(":")[2]), "{bead}"),
        (_unnumbered, "{bead}"),
    ]
    chosen: _Chosen = {bone: {} for bone in beads}
    taken = set()
    for spell, form in spellings:
        theirs = [spell(marker) for marker in markers]
        ours = [spell(form.format(bone=bone, bead=bead)) for bone, _, bead in known]
        their_count, our_count = Counter(theirs), Counter(ours)
        for (bone, index, bead), key in zip(known, ours, strict=True):
            if not key or index in chosen[bone] or (their_count[key], our_count[key]) != (1, 1):
                continue
            column = theirs.index(key)
            # femur1 is not femur2: a number may be dropped, but not changed.
            renumbered = spell is _unnumbered and key not in map(
                plain_name, (bead, markers[column])
            )
            if column not in taken and not renumbered:
                chosen[bone][index] = column
                taken.add(column)
    return chosen


def _by_geometry(
    spacing: Spacing,
    beads: Beads,
    points: Mapping[str, Floats],
    named: _Chosen,
    markers: tuple[str, ...],
) -> tuple[_Chosen, list[str]]:
    """Complete the match by name, and mend it where the distances contradict it."""
    misfits = {
        bone: spacing.misfit(points[bone][list(held)], list(held.values())) / size_of(points[bone])
        for bone, held in named.items()
        if len(held) > 1
    }
    doubted = [bone for bone, misfit in misfits.items() if misfit > RIVAL]
    chosen = {bone: {} if bone in doubted else dict(held) for bone, held in named.items()}
    by_name = {column for held in named.values() for column in held.values()}
    warnings = []

    def ways(bone: str, free: list[int]) -> list[Assignment]:
        try:
            found = assignments(spacing, points[bone], chosen[bone], free)
        except TooManyMarkersError:
            if not by_name:
                raise
            # Swapped names can still be mended.
            return (
                [] if by_name.issuperset(free) else ways(bone, sorted(by_name.intersection(free)))
            )
        # Names give way only to a pairing that accounts for as many beads.
        return found if found and len(found[0].markers) >= len(named[bone]) else []

    def convinces(bone: str, way: Assignment, free: list[int]) -> bool:
        # A marker with a bead's name is a bead, if perhaps another one.
        if not by_name or by_name.issuperset(set(way.markers.values()) & set(free)):
            return True
        return chance_of(spacing, points[bone], chosen[bone], free, way) < _MOST_CHANCE

    waiting = list(beads)
    while waiting:
        taken = {column for held in chosen.values() for column in held.values()}
        free = [column for column in range(len(markers)) if column not in taken]
        options = {bone: found for bone in waiting if (found := ways(bone, free))}
        likely = [bone for bone, found in options.items() if convinces(bone, found[0], free)]
        rivals = {bone: _rival(bone, options) for bone in likely}
        clear = [bone for bone, rival in rivals.items() if rival is None]
        for bone, rival in rivals.items():
            if rival and not clear and bone not in doubted:
                doubt = _ambiguity(beads, markers, (bone, options[bone][0]), rival)
                if not by_name:
                    raise OsteorigError(doubt)
                warnings.append(doubt)
                break
        chosen.update({bone: dict(options[bone][0].markers) for bone in clear})
        waiting = [bone for bone in options if bone not in clear] if clear else []
    for bone in doubted:
        if chosen[bone]:
            warnings.append(
                f"The marker names of {bone} contradict the distances between its beads, so the "
                "distances decided. Check for swapped names."
            )
            continue
        taken = {column for held in chosen.values() for column in held.values()}
        chosen[bone] = {bead: column for bead, column in named[bone].items() if column not in taken}
        warnings.append(_misfit_warning(spacing, bone, beads[bone], named[bone]))
    return chosen, warnings


def _rival(bone: str, options: Mapping[str, list[Assignment]]) -> tuple[str, Assignment] | None:
    """A pairing, of this bone or of another on the same markers, that is about as good."""
    best, *others = options[bone]
    rivals = [(bone, other) for other in others[:1]] + [
        (name, found[0])
        for name, found in options.items()
        if name != bone and set(found[0].markers.values()) & set(best.markers.values())
    ]
    return next((rival for rival in rivals if not best.clearly_beats(rival[1])), None)


def _ambiguity(beads: Beads, markers: tuple[str, ...], *ways: tuple[str, Assignment]) -> str:
    first, second = (
        f"{bone} ("
        + listing(f"{list(beads[bone])[b]} = {markers[m]}" for b, m in sorted(way.markers.items()))
        + ")"
        for bone, way in ways
    )
    return (
        f"The names do not say which marker is which bead, and the distances between them fit "
        f"both {first} and {second}. Give the markers in the trial the names of their beads."
    )


def _misfit_warning(
    spacing: Spacing, bone: str, beads: Mapping[str, Floats], held: Mapping[int, int]
) -> str:
    names = [list(beads)[index] for index in held]
    known = distances_between(np.array([beads[name] for name in names], float))
    seen = spacing.between(list(held.values()))
    gaps = np.nan_to_num(np.abs(seen - known))
    if gaps.max() < 0.5 * RIVAL * known.max() and len(names) > 3:
        return (
            f"The markers of {bone} form a mirror image of its beads. Check that the scan was not "
            "flipped, and that it is of the same side."
        )
    a, b = np.unravel_index(gaps.argmax(), gaps.shape)
    return (
        f"In {bone}, {names[a]} and {names[b]} are {seen[a, b]:.4g} apart in the trial but "
        f"{known[a, b]:.4g} in the scan. Check their names and positions, and that both sit in "
        "that bone."
    )


def _unused_warning(unused: list[str], untracked: list[str]) -> str:
    hints = [
        f" Is '{marker}' meant to be '{near[0]}'?"
        for marker in unused[:12]
        if (near := get_close_matches(marker, untracked, n=1, cutoff=0.75))
    ]
    return (
        f"These match no known bead, so they move no bone: {listing(unused)}. To use one, give it "
        f"the name of its bead.{''.join(hints[:3])}"
    )


def _scale_of(spacing: Spacing, points: Mapping[str, Floats], named: _Chosen) -> float:
    """The trial's lengths over the beads', or 1 if they are of the same order.

    Sums of distances are compared, because names swapped within a bone do not change them.
    One distance that agrees clears a bone: a unit changes them all, and a stray bead only its own.
    A distance that changes is between two bones, whatever the names say, and shows no unit.
    """
    ratios = []
    for bone, held in named.items():
        if len(held) > 1:
            seen = spacing.between(list(held.values()))
            known = distances_between(points[bone][list(held)])
            wobble = np.array(
                [spacing.row(column)[1, list(held.values())] for column in held.values()]
            )
            usable = (seen > 0) & (known > 0) & (wobble < _STEADY * seen)
            if usable.any():
                seen, known = seen[usable], known[usable]
                agrees = np.isclose(seen, known, rtol=0.2, atol=0.0).any()
                ratios.append(1.0 if agrees else float(seen.sum() / known.sum()))
    return float(np.median(ratios)) if ratios and not 0.5 < np.median(ratios) < 2.0 else 1.0


def _scale_that_fits(spacing: Spacing, points: Mapping[str, Floats]) -> float:
    """The ratio of two units at which most beads are found by geometry; 1 if there is none."""
    everything = range(spacing.sample.shape[1])
    ratios = sorted({significant(a / b, 6) for a, b in permutations(METRES_PER_UNIT.values(), 2)})

    def found_at(ratio: float) -> int:
        ways = (assignments(spacing, held * ratio, {}, everything) for held in points.values())
        return sum(len(found[0].markers) for found in ways if found)

    return max([1.0, *ratios], key=found_at)


def _check_scale(ratio: float, unit: str | None) -> None:
    if ratio == 1.0:
        return
    size = f"{ratio:.3g} times larger" if ratio > 1 else f"{1 / ratio:.3g} times smaller"
    found = f"The distances between beads are {size} in the trial than in the scan"
    for ours in [unit] if unit else ["cm", "mm", "m"]:
        for theirs, metres in METRES_PER_UNIT.items():
            if abs(np.log(ratio * metres / metres_per(ours))) < 0.15:
                given, known = ("inches" if name == "in" else name for name in (theirs, ours))
                guess = "it seems that" if unit else "for example,"
                stated = "the trial's unit" if unit else "the units of the trial and of the scan"
                raise OsteorigError(
                    f"{found}, so their units differ: {guess} the trial is in {given} and the "
                    f"beads are in {known}. State {stated}, or export both in the same unit."
                )
    raise OsteorigError(
        f"{found}. Check the units of both, the scale of the scan, and that each marker has the "
        "name of its own bead."
    )
