"""Keeps each object's tables up with its cage, and chooses which of its two modifiers the viewport shows.

Moving vertices needs nothing from here. New creases and UVs are worked in at once. After any other change, Blender's
modifier takes over until the same cage comes a second time: a mesh that keeps changing, or that never moves, would not
repay its tables.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from . import cache, legacy, nodes, stack
from .engine import osier
from .refining import Rules, most_level
from .source import Source, UnsupportedError
from .stack import Pair

WAITING = "the mesh is new, or has just changed"
LONGEST_PAUSE = 64  # updates between looks at a mesh that keeps changing


@dataclass
class Watch:
    """What is remembered of an object. It holds none of Blender's data, which undoing replaces."""

    reason: str | None = WAITING  # why Blender's modifier has the viewport
    settings: object = None
    calm: int | None = None  # the level that Simplify allows, if nothing else but an edit or a keyframe can matter
    layout: str | None = None  # as last seen
    refused: tuple[str, str] | None = None  # the last cage that could not be built, and the reason
    changes: int = 0  # that came by themselves, since the user last edited the object
    pause: int = 0
    counts: tuple[int, int] | None = None  # of the result, when the tables were last found to fit
    stand_in: tuple[str, int] | None = None  # the modifier that is off for Osier's, and the mesh's number of vertices


watches: dict[int, Watch] = {}  # by the object's address
_object_count, _is_paused = 0, False


def watch_of(item: Any) -> Watch:
    return watches.setdefault(item.as_pointer(), Watch())


@contextmanager
def paused() -> Iterator[None]:
    """For calling Blender's operators, each of which has the scene evaluated."""
    global _is_paused
    was_paused, _is_paused = _is_paused, True
    try:
        yield
    finally:
        _is_paused = was_paused


def _may_add_data() -> bool:
    """A bake or an export calls from another thread, and a render reads the file's data from one."""
    return threading.current_thread() is threading.main_thread() and not bpy.app.is_job_running("RENDER")


def _check_stack(pair: Pair, evaluated: Any, rules: Rules) -> None:
    item, windows = pair.item, [window for manager in bpy.data.window_managers for window in manager.windows]
    later = {modifier.type for modifier in evaluated.modifiers[pair.index + 2 :] if modifier.show_viewport}
    editing = item.data.is_editmode
    obstacles = {
        WAITING: not _may_add_data(),
        "Osier's modifier is not right after it": not pair.is_joined,
        "the level is 0": not rules.level,
        "it is being painted or sculpted": item.mode not in ("OBJECT", "EDIT"),
        "a modifier before it changes the edited mesh": editing and stack.shaping(evaluated, pair.index),
        "of its settings for Edit Mode": editing and (pair.blenders.show_on_cage or not pair.blenders.show_in_editmode),
        "particles or Multires come after it": later & stack.NEED_ORIGINALS,
        # Two scenes may want different tables, and each change would have the other evaluated again.
        "windows show different scenes": len({window.scene for window in windows}) > 1 and len(item.users_scene) != 1,
    }
    if reason := next((reason for reason, holds in obstacles.items() if holds), None):
        raise UnsupportedError(reason)


def _is_steady(evaluated: Any, modifiers: list[Any]) -> bool:
    """Whether the same faces always come with the same attributes, after these of the object's modifiers."""
    return not evaluated.original.data.animation_data and all(
        own.type in stack.STEADY or not own.show_viewport for own in modifiers
    )


def _counts(evaluated: Any) -> tuple[int, int]:
    return len(evaluated.data.vertices), len(evaluated.data.polygons)


def _may_have_changed(pair: Pair, watch: Watch, evaluated: Any) -> bool:
    """Whether more than positions can differ, though nothing was edited.

    The node tree hands on any other cage than its table's unsubdivided, which shows in the result's counts.
    """
    shaping, cage = stack.shaping(evaluated, pair.index), evaluated.osier.cage
    fetching = nodes.modifiers(evaluated, nodes.FOLLOWS) if cage else []
    if fetching and not _is_steady(cage, cage.modifiers):
        return True
    if not _is_steady(evaluated, [own for own in shaping if own not in fetching]):
        return True
    return bool(shaping) and (_counts(evaluated) != watch.counts or not evaluated.data.vertices)


def _is_due(pair: Pair, watch: Watch, evaluated: Any) -> bool:
    """Whether to look at the cage, though the settings are as they were."""
    if pair.ours.show_viewport:
        return pair.item.data.is_editmode or _may_have_changed(pair, watch, evaluated)
    return watch.reason in (None, WAITING)


def _prepare(pair: Pair, watch: Watch, source: Source, at_once: bool) -> None:
    """Attaches tables for this cage, or raises why not."""
    seen, watch.layout = watch.layout, source.layout
    if source.vertex_count > pair.item.osier.most_vertices:
        raise UnsupportedError(f"it has {source.vertex_count:,} vertices, past Most Vertices")
    if watch.refused and watch.refused[0] == source.name and not at_once:
        raise UnsupportedError(watch.refused[1])
    try:
        if cache.reuse(pair.ours, source):
            return
        if pair.item.data.is_editmode:
            raise UnsupportedError("more than positions, creases and UVs changed in Edit Mode")
        if at_once or seen == source.layout:
            cache.build(pair.ours, source)
            return
    except (UnsupportedError, osier.OsierError, MemoryError) as error:
        watch.refused = None if pair.item.data.is_editmode else (source.name, str(error))
        raise UnsupportedError(str(error) or "memory ran out") from error
    watch.pause, watch.changes = min(2**watch.changes, LONGEST_PAUSE) - 1, min(watch.changes + 1, LONGEST_PAUSE)
    raise UnsupportedError(WAITING)


def update(pair: Pair, depsgraph: Any, *, edited: bool = True, at_once: bool = False) -> None:
    """`edited` says that the object or its mesh was written to, and `at_once` that tables should not wait."""
    item, watch, evaluated = pair.item, watch_of(pair.item), pair.item.evaluated_get(depsgraph)
    watch.calm = None
    if not evaluated.is_evaluated or len(evaluated.modifiers) != len(item.modifiers):
        return
    rules, editing = Rules.read(evaluated.modifiers[pair.index], depsgraph.scene_eval), item.data.is_editmode
    others = [(own.type, own.show_viewport) for own in evaluated.modifiers]
    del others[pair.index : pair.index + 2]
    settings = rules, others, item.mode, editing
    if settings != watch.settings or (edited and not editing) or at_once:
        watch.settings, watch.changes, watch.pause = settings, 0, 0
    elif watch.pause:
        watch.pause -= 1
        return
    elif not _is_due(pair, watch, evaluated):
        if not stack.shaping(evaluated, pair.index):
            watch.calm = most_level(depsgraph.scene_eval)
        return

    watch.stand_in = watch.counts = None
    if pair.is_switched_by_animation:
        watch.reason = "its viewport switch is animated"
        if pair.ours.show_viewport:
            pair.ours.show_viewport = False
        return
    if not pair.is_shown:
        watch.reason = "both modifiers are off in the viewport"
        return
    watch.reason = "of an error in the add-on"
    try:
        _check_stack(pair, evaluated, rules)
        source = Source(pair, depsgraph, rules)
        if pair.ours.show_viewport and cache.is_attached(pair.ours, source):
            watch.counts = _counts(evaluated)
        _prepare(pair, watch, source, at_once)
        watch.reason, watch.stand_in = None, (pair.blenders.name, len(item.data.vertices))
    except UnsupportedError as error:
        watch.reason = str(error)
    finally:
        pair.show(ours=watch.reason is None)


def _tidy(item: Any, pair: Pair | None) -> None:
    """After the user has deleted, applied or copied just one of the two modifiers."""
    if not item.library:
        for spare in nodes.modifiers(item, nodes.SUBDIVIDES)[bool(pair) :]:
            item.modifiers.remove(spare)
    if not pair and (watch := watches.pop(item.as_pointer(), None)) and watch.stand_in:
        name, vertex_count = watch.stand_in
        if (left := item.modifiers.get(name)) and left.type == "SUBSURF" and not left.show_viewport:
            if len(item.data.vertices) > vertex_count:  # Osier's was applied, and a render must not subdivide again
                item.modifiers.remove(left)
            else:
                left.show_viewport = True


def _is_calm(item: Any, level: int) -> bool:
    """Whether a new frame can only have moved its vertices. This spares playback most of `update`."""
    watch = watches.get(item.as_pointer())
    return bool(watch and watch.calm == level) and not item.animation_data and not item.data.animation_data


@bpy.app.handlers.persistent
def after_frame(scene: Any, depsgraph: Any) -> None:
    after_update(scene, depsgraph, is_new_frame=True)


@bpy.app.handlers.persistent
def after_update(_scene: Any, depsgraph: Any, *, is_new_frame: bool = False) -> None:
    global _object_count
    if _is_paused or depsgraph.mode != "VIEWPORT":  # a render may be on another thread
        return
    moved, written = [], set()
    for change in depsgraph.updates:
        if isinstance(changed := change.id, bpy.types.Object):
            if change.is_updated_geometry and changed.type == "MESH":
                moved.append(changed.original)
        elif isinstance(changed, bpy.types.Mesh) and change.is_updated_transform:
            written.add(changed.original)  # a write sets every flag, and animation only the geometry's
    if is_new_frame and moved and not written:
        level = most_level(depsgraph.scene_eval)
        moved = [item for item in moved if not _is_calm(item, level)]
    # Only now, and not after a change below: the graph that later handlers read must hold nothing that is deleted.
    if _object_count != len(bpy.data.objects) and _may_add_data():
        cache.sweep()
        _object_count = len(bpy.data.objects)
    for item in moved:
        edited = any(own and own.data in written for own in (item, item.osier.cage))
        if edited:
            legacy.upgrade(item)
        pair = Pair.find(item)
        if edited:
            _tidy(item, pair)
        if pair and edited and pair.is_adaptive and pair.is_removable:
            pair.remove()
            watches.pop(item.as_pointer(), None)
        elif pair:
            update(pair, depsgraph, edited=edited)


def pairs() -> list[Pair]:
    return [pair for item in bpy.data.objects if (pair := Pair.find(item))]


@bpy.app.handlers.persistent
def before_save(*_: Any) -> None:
    """A file has Blender's modifier on and no tables, so it is small, and right without the add-on."""
    if not cache.HAS_RUNTIME_DATA:
        release()
    for pair in pairs():
        if pair.ours.show_viewport:
            pair.show_quietly(ours=False)


@bpy.app.handlers.persistent
def after_save(*_: Any) -> None:
    for pair in pairs():
        if watch_of(pair.item).stand_in and pair.blenders.show_viewport:
            pair.show_quietly(ours=True)


@bpy.app.handlers.persistent
def before_undo(*_: Any) -> None:
    """Undoing replaces the file's own data and leaves linked data alone, which must not point at what is replaced."""
    for pair in pairs():
        if pair.item.library:
            pair.show(ours=False)
            cache.detach(pair.ours)


@bpy.app.handlers.persistent
def after_undo(*_: Any) -> None:
    watches.clear()
    for pair in pairs():
        if pair.ours.show_viewport and cache.is_attached(pair.ours):
            watches[pair.item.as_pointer()] = Watch(None, stand_in=(pair.blenders.name, len(pair.item.data.vertices)))
        else:
            pair.show(ours=False)


@bpy.app.handlers.persistent
def after_load(*_: Any) -> None:
    legacy.upgrade_all()
    after_undo()


def release() -> None:
    """Gives every object back to Blender's modifier."""
    for pair in pairs():
        pair.show(ours=False)
        cache.detach(pair.ours)
    cache.sweep()
    watches.clear()


HANDLERS = {
    "depsgraph_update_post": after_update,
    "frame_change_post": after_frame,
    "save_pre": before_save,
    "save_post": after_save,
    "undo_pre": before_undo,
    "redo_pre": before_undo,
    "undo_post": after_undo,
    "redo_post": after_undo,
    "load_post": after_load,
}
if hasattr(bpy.app.handlers, "save_post_fail"):
    HANDLERS["save_post_fail"] = after_save
