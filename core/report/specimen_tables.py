"""A specimen's fits, axis signs, joints and symmetry, as tables."""

from collections.abc import Iterable

from ..anatomy.labels import listed_dofs
from ..anatomy.sides import SideRow, compare_sides
from ..anatomy.specimen import Specimen
from .page import Html, paragraph, table


def specimen_sections(specimen: Specimen) -> list[tuple[str, list[Html]]]:
    """The sections of a report that need no trial. Those with nothing to show are empty."""
    mirrored = [(name, "Mirrored") for name, own in specimen.segments.items() if own.mirrored]
    sections = {
        "Mirrored bones": (
            "These segments, or half of such a girdle, are mirror copies of the other side's and "
            "were not scanned. The comparison of left and right skips them.",
            table(("Segment", "Bones"), mirrored),
        ),
        "Fits": (
            "RMS is the area-weighted distance from a patch to its shape. SD is one standard "
            "deviation of the fit itself. Spread is how far the fit moved when its patch was "
            "grown again from seeds close by and at other tolerances. A transferred patch has "
            "its template's, and a painted one has none.",
            _fit_table(specimen),
        ),
        "Axis signs": (
            "A cylinder's axis could point either way, and the wrong way gives wrong angles.",
            _sign_table(specimen),
        ),
        "Joints": (
            "A joint's values are the pose of its distal coordinate system in its proximal one, "
            "with the rotations in the order given. A negated value is reported with the other "
            "sign, so that the two sides read alike.",
            _joint_table(specimen),
        ),
        "Left and right": (
            "A symmetrical animal in a symmetrical pose gives equal values. A large difference in "
            "a bone can point to a poor patch or a flipped axis.",
            side_table(compare_sides(specimen)),
        ),
    }
    return [
        (heading, [paragraph(text), content] if content.markup else [])
        for heading, (text, content) in sections.items()
    ]


def side_table(rows: Iterable[SideRow]) -> Html:
    """Quantities on both sides, and their differences."""
    cells = []
    for row in rows:
        unit, decimals = ("°", 2) if row.unit == "deg" else (row.unit, 6)
        values = (round(float(value), decimals) for value in (row.right, row.left, row.difference))
        cells.append((f"{row.quantity} ({unit})", *values))
    return table(("Quantity", "Right", "Left", "Left minus right"), cells)


def _fit_table(specimen: Specimen) -> Html:
    names = ("Radius", "RMS", "Centre SD", "Centre spread")
    lengths = (f"{name} ({specimen.unit})" for name in names)
    rows = [
        (
            *(segment.name, patch, fit.shape, fit.radius, fit.rms),
            *(fit.centroid_sd, fit.centroid_spread, fit.axis_sd, fit.axis_spread),
        )
        for segment in specimen.segments.values()
        for patch, fit in segment.fits.items()
    ]
    return table(("Segment", "Patch", "Shape", *lengths, "Axis SD (°)", "Axis spread (°)"), rows)


def _sign_table(specimen: Specimen) -> Html:
    rows = [
        (
            segment.name,
            patch,
            sign.toward,
            sign.source if sign.certain else f"{sign.source}, UNCERTAIN",
            sign.reason,
        )
        for segment in specimen.segments.values()
        for patch, sign in segment.signs.items()
    ]
    return table(("Segment", "Patch", "Axis points toward", "Sign", "Why"), rows)


def _joint_table(specimen: Specimen) -> Html:
    rows = [
        (
            joint.name,
            joint.parent or "ground",
            joint.child,
            "only measured"
            if joint.name in specimen.measures
            else " ".join(dof for dof in listed_dofs(joint) if dof in joint.free) or "none",
            " ".join(joint.rotations)
            + f"; {' '.join(joint.negated)} negated" * bool(joint.negated),
            *(joint.labels.get(dof, ("",))[0] for dof in ("rz", "ry", "rx")),
        )
        for joint in specimen.jcs.values()
    ]
    return table(
        ("Joint", "Proximal", "Distal", "Free by default", "Order", "+rz", "+ry", "+rx"), rows
    )
