/* What callers can ask of finished tables. */
#include "tables/numbering.h"
#include "tables/tables.h"

#include <inttypes.h>
#include <string.h>

enum { FACES_IN_TASK = 1 << 14, FACES_IN_BATCH = 1 << 10 };

osd_status osd_tables_describe(const osd_tables *tables, osd_tables_info *out, osd_error *error) {
    OSD_REQUIRE(tables, error);
    return OSD_STRUCT_WRITE(osd_tables_info, matrix_count, &tables->info, out, error);
}

osd_status osd_tables_level(const osd_tables *tables, uint32_t level, osd_level_tables *out, osd_error *error) {
    OSD_REQUIRE(tables, error);
    if (tables->info.method != OSD_METHOD_LEVELS)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "these tables leap; build them with OSD_METHOD_LEVELS to read levels");
    if (level > tables->level_count)
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the tables end at level %u, before %u", tables->level_count, level);
    return OSD_STRUCT_WRITE(osd_level_tables, edit_values, &tables->levels[level], out, error);
}

static osd_status check_room(const uint32_t *out, size_t capacity, uint64_t needed, osd_error *error) {
    if (needed <= (out != NULL ? capacity : 0)) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "the output has room for %zu numbers, and needs %" PRIu64,
                    out != NULL ? capacity : 0, needed);
}

osd_status osd_indices_check(const osd_tables *tables, osd_order order, const uint32_t *out, size_t capacity,
                             osd_error *error) {
    if ((uint32_t)order > OSD_ORDER_STABLE) return OSD_FAIL(error, OSD_ERROR_INPUT, "the order is unknown");
    return check_room(out, capacity, tables->info.index_count, error);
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
    if (tables->level_count != 0)
        osd_parallel_for(tables->pool.context, tables->info.face_count, FACES_IN_TASK, fill_indices, &job);
    else if (tables->info.index_count != 0)
        memcpy(out, tables->cage_indices, (size_t)tables->info.index_count * sizeof *out);
    return OSD_OK;
}

osd_status osd_tables_base_faces(const osd_tables *tables, uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(check_room(out, capacity, tables->info.face_count, error));
    const osd_face_run *runs = tables->visibility.runs;
    uint32_t base = 0;
    for (const osd_face_run *run = runs; run < runs + tables->visibility.run_count; ++run)
        for (uint32_t output = run->first_output, face = run->first_face; output < run[1].first_output; ++face) {
            while (tables->first_faces[base + 1] <= face) ++base;
            out[output++] = base;
        }
    return OSD_OK;
}

void osd_stable_numbers(const osd_tables *tables, uint32_t *out) {
    if (tables->level_count == 0) {
        for (uint32_t vertex = 0; vertex < tables->info.vertex_count; ++vertex) out[vertex] = vertex;
        return;
    }
    const uint32_t face_count = tables->first_faces[tables->cage_face_count];
    uint32_t from[4 * FACES_IN_BATCH], to[4 * FACES_IN_BATCH];
    for (uint32_t face = 0; face < face_count; face += FACES_IN_BATCH) {
        const uint32_t count = osd_min(FACES_IN_BATCH, face_count - face);
        osd_numbering_fill(&tables->numberings[OSD_ORDER_EVALUATION], face, count, from);
        osd_numbering_fill(&tables->numberings[OSD_ORDER_STABLE], face, count, to);
        for (uint32_t i = 0; i < count * tables->info.face_size; ++i) out[from[i]] = to[i];
    }
    const bool leaps = tables->info.method == OSD_METHOD_LEAP;
    for (uint32_t i = 0; i < tables->loose.count; ++i)
        out[leaps ? tables->loose.first_target + i : tables->loose.sources[i]] = tables->loose_stable[i];
}

osd_status osd_tables_stable_numbers(const osd_tables *tables, uint32_t *out, size_t capacity, osd_error *error) {
    OSD_REQUIRE(tables, error);
    OSD_TRY(check_room(out, capacity, tables->info.vertex_count, error));
    osd_stable_numbers(tables, out);
    return OSD_OK;
}
