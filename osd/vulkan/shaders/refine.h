/* The refining shaders' way to the shared rules and tables. This is C, which translate/ turns into GLSL. */
#ifndef OSD_VULKAN_SHADERS_REFINE_H
#define OSD_VULKAN_SHADERS_REFINE_H

#include "vulkan/shaders/jobs.h"

/* ---- Rows ---- */

OSD_RULE void osd_shader_level(osd_rows_job job, uint32_t row, uint32_t component) {
    const osd_level_tables *t = job.tables;
    const osd_column parent = {job.data.from + component, job.data.from_stride};
    const osd_column child = {job.data.to + component, job.data.to_stride};
    job.data.to[((size_t)osd_first_point(job.kernel, t) + row) * job.data.to_stride + component] =
        osd_row_point(job.kernel, t, row, parent, child);
}

OSD_RULE void osd_shader_copy(osd_rows_job job, uint32_t row, uint32_t component) {
    job.data.to[(size_t)osd_gather_target(job.tables, row) * job.data.to_stride + component] =
        job.data.from[(size_t)osd_gather_source(job.tables, row) * job.data.from_stride + component];
}

/* Tangents need a whole vertex in one thread. Without them, a thread takes one component. */
OSD_RULE void osd_shader_limit(osd_rows_job job, uint32_t row, uint32_t component) {
    if (!osd_wants_tangents(&job.tangents)) job.data.from += component, job.data.to += component, job.data.length = 1;
    osd_limit_point(job.tables, row, &job.data, &job.tangents);
}

OSD_RULE void osd_shader_edit(osd_rows_job job, uint32_t row) {
    const osd_level_tables *t = job.tables;
    osd_edit_vertex(t->edits, row, 0, job.end, job.data.from, job.data.to, job.data.length, job.data.to_stride);
}

OSD_RULE void osd_shader_index(osd_rows_job job, uint32_t face, uint32_t corner) {
    const osd_index_tables *t = job.tables;
    const osd_face_run *run = osd_run_of(t->runs, t->run_count, face);
    ((uint32_t *)job.data.to)[(size_t)face * job.data.length + corner] =
        osd_numbering_corner(&t->numbering, run->first_face + (face - run->first_output), corner);
}

OSD_RULE void osd_shader_row(osd_rows_kind kind, osd_rows_job job, uint32_t row, uint32_t component) {
    const bool takes_whole_rows =
        kind == OSD_ROWS_EDIT || (kind == OSD_ROWS_LIMIT && osd_wants_tangents(&job.tangents));
    if (row >= job.end || component >= (takes_whole_rows ? 1 : job.data.length)) return;
    if (kind == OSD_ROWS_LEVEL) osd_shader_level(job, row, component);
    if (kind == OSD_ROWS_COPY) osd_shader_copy(job, row, component);
    if (kind == OSD_ROWS_LIMIT) osd_shader_limit(job, row, component);
    if (kind == OSD_ROWS_EDIT) osd_shader_edit(job, row);
    if (kind == OSD_ROWS_INDICES) osd_shader_index(job, row, component);
}

/* ---- Tiles ---- */

/* A tile, with its own parts of the leap's tables. */
typedef struct osd_shader_tile {
    osd_tile tile;
    const uint32_t *neighbours;
    const float *matrix;
    const osd_tile_point *points;
    const uint8_t *cell_neighbours;
    const float *lines[3]; /* `line`, `limit_line` and `slope_line` */
    uint32_t side, matrix_rows;
} osd_shader_tile;

OSD_RULE osd_shader_tile osd_shader_tile_of(osd_tiles_job job, uint32_t index) {
    const osd_leap *leap = &job.step->leap;
    osd_tile tile = job.tiles[index];
    if (job.kind == OSD_VARYING_DATA) tile = osd_linear_tile(leap, tile);
    const osd_shader_tile found = {tile,
                                   leap->neighbours + tile.first_neighbour,
                                   leap->weights + tile.matrix,
                                   leap->points + tile.pattern,
                                   leap->cell_neighbours,
                                   {leap->line[0], leap->limit_line[0], leap->slope_line[0]},
                                   1u << leap->depth,
                                   leap->matrix_rows};
    return found;
}

OSD_RULE osd_target osd_shader_target(const osd_leap_step *step, uint32_t tiled_face) {
    return osd_target_of(&step->leap, &step->stable, tiled_face);
}

OSD_RULE uint32_t osd_shader_stable_number(const osd_leap_step *step, osd_target target, uint32_t x, uint32_t y) {
    const osd_tile_point point = {0, (uint8_t)x, (uint8_t)y};
    return osd_target_point(&step->stable, target, point);
}

/* Takes tangents along and across a line to the axes of their face's location. */
OSD_RULE void osd_shader_rotate(const osd_leap_step *step, uint32_t tiled_face, osd_tile_line line, float du[3],
                                float dv[3]) {
    const osd_tangent_rotation rotation = osd_line_rotation(line, step->leap.rotations[tiled_face]);
    for (uint32_t c = 0; c < 3; ++c) osd_rotate_tangents(rotation, &du[c], &dv[c]);
}

#endif
