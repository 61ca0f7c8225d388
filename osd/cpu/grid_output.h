/* Storing what the passes of grids make: single vertices, and evenly numbered rows of them. */
#ifndef OSD_CPU_GRID_OUTPUT_H
#define OSD_CPU_GRID_OUTPUT_H

#include "base/simd.h"
#include "kernels/grids.h"

#include <string.h>

/* The usual lengths are constants, and so become plain moves. */
OSD_INLINE void osd_copy_floats(float *to, const void *from, uint32_t length) {
    if (length == 3)
        memcpy(to, from, 3 * sizeof(float));
    else if (length == 2)
        memcpy(to, from, 2 * sizeof(float));
    else
        memcpy(to, from, length * sizeof(float));
}

OSD_INLINE void osd_copy_fixed(const osd_transfer *fixed, size_t vertex) {
    if (fixed->length != 0)
        osd_copy_floats(fixed->to + vertex * fixed->to_stride, fixed->from + vertex * fixed->from_stride,
                        fixed->length);
}

/* `rotation` is NULL if the tangents have their location's axes already. */
OSD_INLINE void osd_store_grid_vertex(const osd_grid_job *job, uint32_t vertex, osd_grid_vertex v,
                                      const osd_tangent_rotation *rotation) {
    osd_copy_floats(job->data.to + (size_t)vertex * job->data.to_stride, &v.position, job->data.length);
    osd_copy_fixed(&job->fixed, vertex);
    if (!osd_wants_tangents(&job->tangents)) return;
    if (rotation != NULL && (job->tangents.du.data != NULL || job->tangents.dv.data != NULL))
        osd_grid_turn_tangents(job->grids.face_size, *rotation, &v);
    const float du[3] = {v.du.at[0], v.du.at[1], v.du.at[2]}, dv[3] = {v.dv.at[0], v.dv.at[1], v.dv.at[2]};
    osd_store_tangents(&job->tangents, vertex, du, dv);
}

/* Loops over a row take a whole group of items at a time, and so run past its end, into room that is kept finite. */
enum { OSD_ROW_GROUP = 8, OSD_ROW_ROOM = OSD_GRID_SIDE + 2 * OSD_ROW_GROUP };

#define OSD_FOR_GROUP(i, first) OSD_SIMD for (size_t lane = 0, i = (first); lane < OSD_ROW_GROUP; ++lane, ++i)
#define OSD_FOR_ROW(i, count)                                                                                          \
    for (size_t group = 0; group < (count); group += OSD_ROW_GROUP)                                                    \
        OSD_FOR_GROUP (i, group)

/* Vertices first + i * step, which may wrap, by component. Zero it once. */
typedef struct osd_grid_row {
    _Alignas(32) float positions[OSD_XYZ_LANES][OSD_ROW_ROOM], du[3][OSD_ROW_ROOM], dv[3][OSD_ROW_ROOM];
    uint32_t first, step, count;
} osd_grid_row;

OSD_INLINE osd_triple osd_triple_at(const float components[3][OSD_ROW_ROOM], size_t i) {
    return (osd_triple){{components[0][i], components[1][i], components[2][i]}};
}

/* Groups do not run past the end here: the last overlaps the one before. */
OSD_INLINE void osd_store_packed(float *restrict to, const osd_grid_row *restrict row) {
    for (size_t done = 0; done < row->count; done += OSD_ROW_GROUP) {
        const size_t first = osd_min((uint32_t)done, row->count - OSD_ROW_GROUP);
        OSD_SIMD
        for (size_t i = 0; i < OSD_ROW_GROUP; ++i)
            for (size_t c = 0; c < 3; ++c) to[3 * (first + i) + c] = row->positions[c][first + i];
    }
}

/* The first `length` of some components. */
OSD_INLINE void osd_store_components(float *to, size_t stride, uint32_t length, const float (*components)[OSD_ROW_ROOM],
                                     const osd_grid_row *row) {
    const ptrdiff_t step = (int32_t)row->step * (ptrdiff_t)stride;
    to += row->first * stride;
    for (ptrdiff_t i = 0, count = row->count; i < count; ++i)
        for (uint32_t c = 0; c < length; ++c) memcpy(to + i * step + c, &components[c][i], sizeof(float));
}

/* This is osd_unit_normal, with the ordinary ones found side by side. */
OSD_INLINE void osd_store_normals(osd_sink sink, const osd_grid_row *row) {
    _Alignas(32) float normals[3][OSD_ROW_ROOM];
    const int32_t count = (int32_t)row->count;
    uint32_t rare[OSD_ROW_GROUP] = {0}, any_rare = 0;
    OSD_FOR_ROW (i, row->count) {
        const osd_triple du = osd_triple_at(row->du, i), dv = osd_triple_at(row->dv, i);
        float normal[3];
        rare[lane] |= (uint32_t)!osd_ordinary_normal(du.at, dv.at, normal) & (uint32_t)((int32_t)i < count);
        for (size_t c = 0; c < 3; ++c) normals[c][i] = normal[c];
    }
    for (size_t lane = 0; lane < OSD_ROW_GROUP; ++lane) any_rare |= rare[lane];
    for (size_t i = 0; any_rare != 0 && i < row->count; ++i) {
        const osd_triple du = osd_triple_at(row->du, i), dv = osd_triple_at(row->dv, i);
        float normal[3];
        osd_unit_normal(du.at, dv.at, normal);
        for (size_t c = 0; c < 3; ++c) normals[c][i] = normal[c];
    }
    osd_store_components(sink.data, sink.stride, 3, (const float(*)[OSD_ROW_ROOM])normals, row);
}

/* `rotation` is read only if du or dv is wanted. */
OSD_INLINE void osd_store_grid_row(const osd_grid_job *job, const osd_grid_row *row,
                                   const osd_tangent_rotation *rotation) {
    const osd_transfer data = job->data;
    const osd_tangent_sinks *t = &job->tangents;
    if (t->du.data != NULL || t->dv.data != NULL) {
        for (uint32_t i = 0; i < row->count; ++i) {
            const osd_triple at = osd_triple_at(row->positions, i), du = osd_triple_at(row->du, i),
                             dv = osd_triple_at(row->dv, i);
            const osd_grid_vertex v = {osd_xyz_load(at.at, 3), osd_xyz_load(du.at, 3), osd_xyz_load(dv.at, 3)};
            osd_store_grid_vertex(job, row->first + i * row->step, v, rotation);
        }
        return;
    }
    if (data.length != 3)
        osd_store_components(data.to, data.to_stride, data.length, row->positions, row);
    else if (data.to_stride == 3 && row->step == 1 && row->count >= OSD_ROW_GROUP)
        osd_store_packed(data.to + 3 * (size_t)row->first, row);
    else
        osd_store_components(data.to, data.to_stride, 3, row->positions, row);
    if (t->normals.data != NULL) osd_store_normals(t->normals, row);
    for (uint32_t i = 0; job->fixed.length != 0 && i < row->count; ++i)
        osd_copy_fixed(&job->fixed, row->first + i * row->step);
}

#endif
