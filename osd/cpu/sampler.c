/* Evaluation anywhere, on the context's threads. */
#include "surface/batch.h"

#include <inttypes.h>
#include <string.h>

enum { LOCATIONS_IN_TASK = 1024, LOCATIONS_IN_REPORT = 8192 };
/* The transpose splits a batch into parts, which each sum into a level of their own. Their number never depends on the
 * threads, so neither do the sums. Levels beyond the first take up to 16 MiB. */
enum { MOST_PARTS = 16, MOST_SPARE_FLOATS = 1 << 22, LEAST_LOCATIONS_IN_PART = 2048, FLOATS_IN_TASK = 16384 };

static uint32_t most_parts(const osd_sampling *s) {
    return osd_min(MOST_PARTS, 1 + (uint32_t)(MOST_SPARE_FLOATS / (osd_sampling_floats(s) + 1)));
}

struct osd_sampler {
    osd_pool pool;
    osd_sampling state;
    osd_evaluator *evaluator;
};

osd_status osd_sampler_create(const osd_surface *surface, const osd_sampler_desc *desc, osd_sampler **out,
                              osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    osd_sampler made = {0};
    osd_sampling *s = &made.state;
    OSD_TRY(osd_sampling_start(surface, desc, s, error));
    OSD_TRY(osd_evaluator_create(surface->tables, &s->evaluation, &made.evaluator, error));
    made.pool.context = surface->pool.context;
    s->values = OSD_NEW_ZEROED(&made.pool, float, osd_sampling_floats(s));
    if (s->evaluation.gradients != 0) s->gradient = OSD_NEW(&made.pool, float, osd_sampling_floats(s) * most_parts(s));
    if (s->values != NULL && (s->evaluation.gradients == 0 || s->gradient != NULL))
        *out = OSD_NEW(&made.pool, osd_sampler, 1);
    if (*out == NULL) {
        osd_sampler_destroy(&made);
        return OSD_NO_MEMORY(error);
    }
    **out = made;
    return OSD_OK;
}

void osd_sampler_destroy(osd_sampler *sampler) {
    if (sampler == NULL) return;
    osd_evaluator_destroy(sampler->evaluator);
    osd_pool_free(sampler->pool);
}

osd_status osd_sampler_load(osd_sampler *sampler, const osd_frame *frame, osd_error *error) {
    OSD_REQUIRE(sampler, error);
    osd_frame inner;
    OSD_TRY(osd_sampling_frame(&sampler->state, frame, &inner, error));
    OSD_TRY(osd_evaluator_run(sampler->evaluator, &inner, error));
    sampler->state.loaded = true;
    return OSD_OK;
}

static osd_status check_locations(const osd_sample_job *job, osd_error *error) {
    for (uint32_t i = 0; i < job->count; ++i) {
        const osd_location at = osd_location_at(&job->locations, i);
        if (osd_location_is_valid(&job->pieces, at)) continue;
        if (at.face >= job->pieces.place_count)
            return OSD_FAIL(error, OSD_ERROR_INPUT,
                            "location %u of the batch is on face %" PRId64 ", but the surface has %u", i,
                            job->locations.joined != NULL ? at.face : job->locations.faces[i], job->pieces.place_count);
        return OSD_FAIL(error, OSD_ERROR_INPUT, "location %u of the batch, (%g, %g), is outside its face", i,
                        (double)at.u, (double)at.v);
    }
    return OSD_OK;
}

static void run_locations(void *argument, uint32_t begin, uint32_t end) {
    const osd_sample_job *job = argument;
    float room[2][OSD_MOST_PIECE_SIZE];
    const bool second = osd_wants_second_derivatives(job);
    for (uint32_t i = begin; i < end; ++i)
        if (!(second ? osd_sample_quickly(job, i, OSD_DERIVATIVES) : osd_sample_quickly(job, i, 3)))
            osd_sample_walk(job, i, (osd_weights){room[0], room[1], 1, 0});
}

osd_status osd_sampler_run(osd_sampler *sampler, const osd_batch *batch, osd_error *error) {
    OSD_REQUIRE(sampler, error);
    osd_sample_job job;
    osd_progress progress;
    OSD_TRY(osd_sampling_job(&sampler->state, batch, &job, &progress, error));
    OSD_TRY(check_locations(&job, error));
    osd_parallel_for_watched(&progress, job.count, LOCATIONS_IN_TASK, run_locations, &job);
    return progress.cancelled ? OSD_CANCELLED(error) : OSD_OK;
}

typedef struct spreading {
    osd_sample_job job;
    size_t level_floats;
    uint32_t part_count, part_size; /* the last part may have fewer locations */
    uint32_t done, round;           /* locations of each part: in earlier rounds, and in one */
} spreading;

/* Takes each part on by one round, after which the host may cancel. */
static void spread_parts(void *argument, uint32_t begin, uint32_t end) {
    const spreading *s = argument;
    float room[2][OSD_MOST_PIECE_SIZE];
    for (uint32_t part = begin; part < end; ++part) {
        osd_sample_job job = s->job;
        job.level += part * s->level_floats;
        if (s->done == 0) memset(job.level, 0, s->level_floats * sizeof(float));
        const uint32_t first = part * s->part_size;
        const uint32_t stop = osd_min(first + osd_min(s->done + s->round, s->part_size), job.count);
        for (uint32_t i = first + s->done; i < stop; ++i)
            if (!osd_spread_quickly(&job, i)) osd_spread_walk(&job, i, (osd_weights){room[0], room[1], 1, 0});
    }
}

/* Adds a range of floats of each later part's level to the first's. */
static void add_parts(void *argument, uint32_t begin, uint32_t end) {
    const spreading *s = argument;
    for (uint32_t part = 1; part < s->part_count; ++part)
        for (uint32_t i = begin; i < end; ++i) s->job.level[i] += s->job.level[part * s->level_floats + i];
}

osd_status osd_sampler_transpose(osd_sampler *sampler, const osd_batch_gradient *gradient, osd_error *error) {
    OSD_REQUIRE(sampler, error);
    spreading s = {.level_floats = osd_sampling_floats(&sampler->state)};
    osd_gradient rest;
    OSD_TRY(osd_sampling_gradient_job(&sampler->state, gradient, &s.job, &rest, error));
    OSD_TRY(check_locations(&s.job, error));
    s.part_count = osd_max(osd_min(most_parts(&sampler->state), s.job.count / LEAST_LOCATIONS_IN_PART), 1);
    s.part_size = osd_divide_up(s.job.count, s.part_count);
    /* The evaluator reports the stage's course; until then this only asks whether to go on. */
    osd_progress progress = {.context = sampler->pool.context, .stage = OSD_STAGE_REFINING};
    s.round = LOCATIONS_IN_REPORT * osd_min(osd_context_thread_count(progress.context), s.part_count) / s.part_count;
    for (; s.done == 0 || s.done < s.part_size; s.done += s.round) {
        osd_parallel_for(progress.context, s.part_count, 1, spread_parts, &s);
        if (!osd_progress_at(&progress, 0)) return OSD_CANCELLED(error);
    }
    if (s.part_count > 1) osd_parallel_for(progress.context, (uint32_t)s.level_floats, FLOATS_IN_TASK, add_parts, &s);
    return osd_evaluator_transpose(sampler->evaluator, &rest, error);
}
