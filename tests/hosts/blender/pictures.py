"""Renders are the modifier's, and so is a render of what the viewport shows."""

import os
from pathlib import Path

import bpy
import numpy as np
from shapes import painted
from support import head, is_fast, leaning, mirrored, play, rigged, subdivide

SIZE = int(os.environ.get("OSIER_PICTURE_SIZE", "40"))


def stage():
    """A mirrored, rigged and painted head that glows with its colours, normals and texture coordinates."""
    item = rigged(leaning(painted(mirrored(head()))))
    item.modifiers["Mirror"].use_mirror_merge = False
    for material, kind, output in zip(
        item.data.materials, ("ShaderNodeVertexColor", "ShaderNodeTexCoord"), ("Color", "Generated"), strict=True
    ):
        if not material.node_tree:
            material.use_nodes = True
        tree = material.node_tree
        source, normals, mix = map(tree.nodes.new, (kind, "ShaderNodeNewGeometry", "ShaderNodeMixRGB"))
        if output == "Color":
            source.layer_name = "paint"
        tree.links.new(source.outputs[output], mix.inputs[1])
        tree.links.new(normals.outputs["Normal"], mix.inputs[2])
        mix.inputs[0].default_value = 0.2
        tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    bpy.ops.object.camera_add(location=(0.5, -10, 0), rotation=(np.pi / 2, 0, 0))
    scene = bpy.context.scene
    scene.camera, scene.frame_start, scene.frame_end = bpy.context.active_object, 6, 7
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 4
    scene.render.engine, scene.render.film_transparent = os.environ.get("OSIER_ENGINE", "CYCLES"), True
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.cycles.samples = scene.eevee.taa_render_samples = 4
    scene.cycles.use_denoising, scene.render.image_settings.color_mode = False, "RGBA"
    return item


def animation(name):
    bpy.context.scene.render.filepath = str(Path(name).resolve())
    bpy.ops.render.render(animation=True)
    images = [bpy.data.images.load(str(path.resolve())) for path in sorted(Path().glob(f"{name}0*.png"))]
    pixels = np.array([image.pixels[:] for image in images]).reshape(2, -1, 4)
    assert pixels[..., 3].mean() > 0.05
    assert gap(*pixels) > 0.05
    return pixels


def gap(ours, theirs):
    return np.abs(ours - theirs).max(axis=-1).sum() / theirs[..., 3].sum()


def case_renders_with_motion_blur_and_simplify():
    item, render = stage(), bpy.context.scene.render
    render.use_motion_blur, render.use_simplify, render.simplify_subdivision_render = True, True, 2
    modifier = item.modifiers.new("Subdivision", "SUBSURF")
    modifier.levels, modifier.render_levels = 1, 3
    expected = animation("modifier")
    item.select_set(True)
    bpy.ops.osier.convert()
    assert is_fast(item)
    assert gap(animation("osier"), expected) < 1e-4


def case_the_viewports_mesh_renders_alike():
    item = subdivide(stage())
    expected = animation("render")
    play()
    assert is_fast(item)
    item.modifiers["Subdivision"].show_render, item.modifiers["Osier"].show_render = False, True
    print(f"gap {(found := gap(animation('viewport'), expected)):.1e}")
    assert found < 0.01
