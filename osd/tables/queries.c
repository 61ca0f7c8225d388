/* What callers can ask of finished tables. */
#include "tables/order/numbering.h"
#include "tables/tables.h"

#include <inttypes.h>
#include <osd/drawing.h>
#include <string.h>

enum { FACES_IN_TASK = 1 << 14, FACES_IN_BATCH = 1 << 10, FACES_IN_REPORT = 1 << 16 };

osd_status osd_tables_describe(const osd_tables *tables, osd_tables_info *out, osd_error *error) {
    OSD_REQUIRE(tables, error);
    return OSD_STRUCT_WRITE(osd_tables_info, matrix_count, &tables->info, out, error);
}

osd_status osd_tables_level(const osd_tables *tables, uint32_t level, osd_level_tables *out, osd_error *error) {
    OSD_REQUIRE(tables, error);
    if (tables->info.method != OSD_METHOD_LEVELS)
        return OSD_FAIL(error, OSD_ERROR_INPUT,
                        "these tables skip levels; build them with OSD_METHOD_LEVELS to read levels");
    if (level > tables->level_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the tables end at level %u, before %u", tables->level_count, level);
    return OSD_STRUCT_WRITE(osd_level_tables, edit_values, &tables->levels[level], out, error);
}

osd_status osd_tables_member(const osd_tables *tables, uint32_t index, osd_member *out, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_REQUIRE(out, error);
    if (index >= tables->member_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "there is no member %u among %u", index, tables->member_count);
    *out = tables->members[index];
    return OSD_OK;
}

osd_status osd_capacity_check(const void *out, size_t capacity, uint64_t needed, osd_error *error) {
    if (needed <= (out != NULL ? capacity : 0)) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "the output has room for %zu items, and needs %" PRIu64,
                    out != NULL ? capacity : 0, needed);
}

osd_status osd_indices_check(const osd_tables *tables, osd_order order, const uint32_t *out, size_t capacity,
                             osd_error *error) {
    if ((uint32_t)order > OSD_ORDER_STABLE) return OSD_FAIL(error, OSD_ERROR_INPUT, "the order is unknown");
    return osd_capacity_check(out, capacity, tables->info.index_count, error);
}

typedef struct index_job {
    const osd_visibility *visibility;
    const osd_numbering *numbering;
    uint32_t *out;
} index_job;

static void fill_indices(void *argument, uint32_t begin, uint32_t end) {
    const index_job *job = argument;
    for (const osd_face_run *run = osd_run_of(job->visibility->runs, job->visibility->run_count, begin); begin < end;
         ++run) {
        const uint32_t count = osd_min(end, run[1].first_output) - begin;
        osd_numbering_fill(job->numbering, run->first_face + (begin - run->first_output), count,
                           job->out + (size_t)begin * job->numbering->face_size);
        begin += count;
    }
}

osd_status osd_tables_indices(const osd_tables *tables, osd_order order, uint32_t *out, size_t capacity,
                              osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(osd_indices_check(tables, order, out, capacity, error));
    index_job job = {&tables->visibility, &tables->numberings[order], out};
    osd_progress progress = {tables->pool.context, OSD_STAGE_BUILDING, 1, .to = 1};
    if (tables->level_count != 0)
        osd_parallel_for_watched(&progress, tables->info.face_count, FACES_IN_TASK, fill_indices, &job);
    else if (tables->info.index_count != 0)
        memcpy(out, tables->cage_indices, (size_t)tables->info.index_count * sizeof *out);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}

osd_status osd_tables_base_faces(const osd_tables *tables, uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(osd_capacity_check(out, capacity, tables->info.face_count, error));
    const osd_face_run *runs = tables->visibility.runs;
    uint32_t base = 0;
    for (const osd_face_run *run = runs; run < runs + tables->visibility.run_count; ++run)
        for (uint32_t output = run->first_output, face = run->first_face; output < run[1].first_output; ++face) {
            while (tables->first_faces[base + 1] <= face) ++base;
            out[output++] = base;
        }
    return OSD_OK;
}

/* Writes, for each vertex that a face of `from` has, the one that `to` has at the same corner. Holes count. */
static osd_status match(const osd_tables *tables, const osd_numbering *from, const osd_numbering *to, uint32_t *out,
                        osd_error *error) {
    const uint32_t face_count = tables->first_faces[tables->cage_face_count];
    uint32_t these[4 * FACES_IN_BATCH], those[4 * FACES_IN_BATCH];
    osd_progress progress = {tables->pool.context, OSD_STAGE_BUILDING, 1, .to = 1};
    for (uint32_t face = 0; face < face_count; face += FACES_IN_BATCH) {
        if (face != 0 && face % FACES_IN_REPORT == 0 && !osd_progress_at(&progress, 1)) return OSD_CANCELLED(error);
        const uint32_t count = osd_min(FACES_IN_BATCH, face_count - face);
        osd_numbering_fill(from, face, count, these);
        osd_numbering_fill(to, face, count, those);
        for (uint32_t i = 0; i < count * tables->info.face_size; ++i) out[these[i]] = those[i];
    }
    return OSD_OK;
}

osd_status osd_tables_match(const osd_tables *from, osd_order from_order, const osd_tables *to, osd_order to_order,
                            uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(from, error);
    OSD_REQUIRE(to, error);
    OSD_TRY(osd_capacity_check(out, capacity, from->info.vertex_count, error));
    if (osd_max(from_order, to_order) > OSD_ORDER_STABLE)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the order is unknown");
    if (from->level_count != to->level_count || from->cage_face_count != to->cage_face_count ||
        from->info.face_size != to->info.face_size || from->info.index_count != to->info.index_count ||
        from->first_faces[from->cage_face_count] != to->first_faces[to->cage_face_count])
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the two tables do not have the same faces");
    memset(out, 0, from->info.vertex_count * sizeof *out);
    if (from->level_count != 0)
        return match(from, &from->numberings[from_order], &to->numberings[to_order], out, error);
    for (size_t i = 0; i < from->info.index_count; ++i) out[from->cage_indices[i]] = to->cage_indices[i];
    return OSD_OK;
}

osd_status osd_stable_numbers(const osd_tables *tables, uint32_t *out, osd_error *error) {
    if (tables->level_count == 0 || tables->has_one_order) {
        for (uint32_t vertex = 0; vertex < tables->info.vertex_count; ++vertex) out[vertex] = vertex;
        return OSD_OK;
    }
    OSD_TRY(
        match(tables, &tables->numberings[OSD_ORDER_EVALUATION], &tables->numberings[OSD_ORDER_STABLE], out, error));
    const bool leaps = tables->info.method == OSD_METHOD_LEAP;
    for (uint32_t i = 0; i < tables->loose.count; ++i)
        out[leaps ? tables->loose.first_target + i : tables->loose_output[i]] = tables->loose_stable[i];
    return OSD_OK;
}

osd_status osd_tables_stable_numbers(const osd_tables *tables, uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(osd_capacity_check(out, capacity, tables->info.vertex_count, error));
    return osd_stable_numbers(tables, out, error);
}
