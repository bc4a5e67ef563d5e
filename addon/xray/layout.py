"""The side-by-side layout: two 3D views, each looking through one camera at see-through bones."""

from typing import Any

import bpy
import numpy as np

from ...core.errors import OsteorigError
from ...core.geometry.arrays import Floats
from ...core.xray.views import in_frame
from ..scene.cameras import calibration_of, xray_areas, xray_cameras
from ..scene.folders import state

_OVERLAYS = (
    "show_floor",
    "show_axis_x",
    "show_axis_y",
    "show_relationship_lines",
    "show_object_origins",
)


def camera_in(area: Any) -> Any:
    """The camera that an area looks through."""
    return area.spaces.active.camera


def open_views(window: Any, area: Any) -> None:
    """Split a 3D view, and look through the first two cameras. The sidebar stays on the right."""
    cameras = xray_cameras()[:2]
    if not cameras:
        raise OsteorigError("There is no calibrated camera. Import MayaCam files first.")
    areas = xray_areas(window.screen) or [area]
    if len(areas) < len(cameras):
        before, area = set(window.screen.areas), areas[0]
        share = (area.width - _sidebar_width(area)) / 2 / area.width
        with bpy.context.temp_override(window=window, area=area):
            bpy.ops.screen.area_split(direction="VERTICAL", factor=share)
        added = [new for new in window.screen.areas if new not in before]
        if not added:
            raise OsteorigError("This view cannot be split. Widen it, or leave full-screen mode.")
        # The smaller part, which is on the left, is the new one.
        areas = [added[0], area]
        added[0].spaces.active.show_region_ui = False
    for own, camera in zip(areas, cameras, strict=False):
        _look_through(own.spaces.active, camera)
    # The areas get their new sizes only when the window is next drawn.
    bpy.app.timers.register(lambda: zoom_views(bpy.context.window_manager), first_interval=0.1)


def close_views(window: Any) -> None:
    """Go back to one ordinary 3D view."""
    *extra, kept = xray_areas(window.screen)
    _look_through(kept.spaces.active, None)
    for area in extra:
        _look_through(area.spaces.active, None)
    # Closing an area clears the context's window, which the caller may still need.
    bpy.app.timers.register(lambda: _close(window, extra))


def _close(window: Any, areas: list[Any]) -> None:
    for area in areas:
        with bpy.context.temp_override(window=window, area=area):
            bpy.ops.screen.area_close()


def zoom_views(manager: Any, points: Floats | None = None) -> None:
    """Fill each X-ray view with some world points (N, 3), or else with its whole image."""
    for area in (area for window in manager.windows for area in xray_areas(window.screen)):
        camera = calibration_of(camera_in(area))
        whole = np.array([[0.0, 0.0], camera.size]) - 0.5
        seen = in_frame(camera, whole if points is None else camera.project(points))
        region = next(region for region in area.regions if region.type == "WINDOW")
        covered = _sidebar_width(area) if region.width == area.width else 0
        room = np.array([region.width - covered, region.height]) * (1.0 if points is None else 0.55)
        # Blender draws the camera's frame `factor` times as wide as the region.
        factor = min((room / np.maximum(np.ptp(seen, axis=0), 0.03)).min() / region.width, 40.0)
        middle = (seen.min(axis=0) + seen.max(axis=0)) / 2 * factor * region.width
        view = area.spaces.active.region_3d
        view.view_perspective = "CAMERA"
        view.view_camera_zoom = 50 * (np.sqrt(4 * factor) - np.sqrt(2))
        shift = middle + np.array([covered / 2, 0.0])
        view.view_camera_offset = shift / (2 * factor * np.array([region.width, region.height]))


def _sidebar_width(area: Any) -> int:
    shown = area.spaces.active.show_region_ui
    return next(region.width for region in area.regions if region.type == "UI") if shown else 0


def _look_through(space: Any, camera: Any) -> None:
    """Give a view over to a camera, or with None take it back."""
    inside = camera is not None
    space.use_local_camera = inside
    if inside:
        space.camera, space.lock_camera = camera, False
        space.shading.type = "SOLID"
        space.shading.xray_alpha = state().opacity
    space.region_3d.view_perspective = "CAMERA" if inside else "PERSP"
    space.region_3d.lock_rotation = space.shading.show_xray = inside
    space.shading.color_type = "SINGLE" if inside else "MATERIAL"
    space.shading.single_color = (0.0, 0.6, 1.0)
    space.show_region_toolbar = space.show_gizmo_navigate = not inside
    space.show_object_viewport_camera = not inside
    space.overlay.show_outline_selected = not (inside and state().outlines)
    for overlay in _OVERLAYS:
        setattr(space.overlay, overlay, not inside)
