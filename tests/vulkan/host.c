/* What <osd/vulkan.h> promises a host. */
#include "support/allocator.h"
#include "support/tessellation.h"
#include "support/vulkan.h"

#include <math.h>
#include <string.h>

typedef struct job {
    osd_device *device;
    osd_mesh *mesh;
    osd_tables *tables;
    osd_device_evaluator *evaluator;
    osd_tessellator *tessellator;
    osd_buffer cage, out;
} job;

enum { CAGE_FLOATS = 24, OUT_FLOATS = 1 << 14, FRAMES = 3 };

static const osd_evaluator_desc xyz = {sizeof xyz, OSD_ORDER_STABLE, .vertex_width = 3};
static const osd_tables_desc level_2 = {sizeof level_2, 2, .method = OSD_METHOD_LEVELS};

/* A cube, which frame i scales by i + 1. */
static osd_status job_open(job *j, osd_context *context, bool tessellates) {
    float cages[FRAMES][CAGE_FLOATS];
    j->mesh = test_parse(CUBE_OBJ);
    for (int i = 0; i < FRAMES * CAGE_FLOATS; ++i) {
        const int frame = i / CAGE_FLOATS, at = i % CAGE_FLOATS;
        cages[frame][at] = (float)(frame + 1) * test_describe(j->mesh).positions[at];
    }
    osd_status status = osd_tables_create(context, j->mesh, &level_2, &j->tables, &test_error);
    if (status == OSD_OK) status = osd_device_evaluator_create(j->device, j->tables, &xyz, &j->evaluator, &test_error);
    if (status == OSD_OK && tessellates)
        status = osd_tessellator_create(j->device, j->mesh, NULL, &j->tessellator, &test_error);
    if (status == OSD_OK) status = osd_buffer_create(j->device, sizeof cages, &j->cage, &test_error);
    if (status == OSD_OK)
        status = osd_buffer_create(j->device, sizeof(float[FRAMES][OUT_FLOATS]), &j->out, &test_error);
    return status == OSD_OK ? osd_buffer_write(j->device, &j->cage, 0, cages, sizeof cages, &test_error) : status;
}

static void job_close(job *j) {
    osd_buffer_destroy(j->device, &j->cage), osd_buffer_destroy(j->device, &j->out);
    osd_tessellator_destroy(j->tessellator);
    osd_device_evaluator_destroy(j->evaluator);
    osd_tables_destroy(j->tables);
    osd_mesh_destroy(j->mesh);
}

static osd_device_frame frame_of(const job *j, uint64_t i) {
    return (osd_device_frame){sizeof(osd_device_frame), .cage = {j->cage.handle, 3, .offset = i * CAGE_FLOATS},
                              .refined = {j->out.handle, 3, .offset = i * OUT_FLOATS}};
}

static float *read_out(const job *j) {
    float *out = TEST_NEW(float, (size_t)FRAMES *OUT_FLOATS);
    ASSERT_OK(osd_buffer_read(j->device, &j->out, 0, out, (size_t)j->out.size_bytes, &test_error));
    return out;
}

/* ---- Recording ---- */

/* The layers cannot follow addresses, so the barriers are counted here. Each level has two passes that depend on what
 * came before, and the copy into the stable order is the fifth. */
START_TEST(frames_in_flight_keep_apart_and_recording_only_records) {
    test_allocator allocator = {0};
    osd_context *context = test_counting_context(&allocator);
    job j = {.device = test_vulkan_device()};
    ASSERT_OK(job_open(&j, context, false));
    const test_watch before = test_vulkan_watch;
    const long calls = allocator.calls;
    VkCommandBuffer commands[FRAMES];
    for (uint32_t i = 0; i < FRAMES; ++i) {
        const osd_device_frame frame = frame_of(&j, i);
        ASSERT_OK(osd_vulkan_evaluator_record(j.evaluator, &frame, commands[i] = test_begin_commands(), &test_error));
    }
    ck_assert(allocator.calls == calls && test_vulkan_watch.fallible_calls == before.fallible_calls);
    ck_assert_int_eq(test_vulkan_watch.barriers - before.barriers, 5L * FRAMES);
    test_submit_commands(commands, FRAMES);
    const float *found = read_out(&j), *wanted = test_refine(j.mesh, &level_2);
    for (size_t frame = 0; frame < FRAMES; ++frame)
        for (size_t i = 0; i < 3 * (size_t)test_info(j.tables).vertex_count; ++i)
            ck_assert_float_eq_tol(found[frame * OUT_FLOATS + i], (float)(frame + 1) * wanted[i], 1e-6f);
    job_close(&j);
    osd_context_destroy(context);
}
END_TEST

/* Each frame has its own goal and cage. A larger cube needs more triangles, so a frame that took another's shows. */
START_TEST(tessellations_in_flight_keep_their_own_goals) {
    enum { COUNT_WORDS = sizeof(osd_tessellation_counts) / 4, CAPACITY = (OUT_FLOATS - COUNT_WORDS) / 3 };
    job j = {.device = test_vulkan_device()};
    ASSERT_OK(job_open(&j, test_context, true));
    osd_goal goals[FRAMES];
    osd_tessellation_frame frames[FRAMES];
    VkCommandBuffer commands[FRAMES];
    const long calls = test_vulkan_watch.fallible_calls;
    for (uint64_t i = 0; i < FRAMES; ++i) {
        goals[i] = (osd_goal){sizeof *goals, OSD_GOAL_EDGE_LENGTH, .amount = 0.5f + 0.1f * (float)i};
        frames[i] = (osd_tessellation_frame){sizeof *frames,
                                             0,
                                             &goals[i],
                                             frame_of(&j, i).cage,
                                             .vertex_capacity = CAPACITY,
                                             .positions = {j.out.handle, 3, .offset = i * OUT_FLOATS + COUNT_WORDS},
                                             .counts = {j.out.handle, COUNT_WORDS, .offset = i * OUT_FLOATS}};
        ASSERT_OK(
            osd_vulkan_tessellator_record(j.tessellator, &frames[i], commands[i] = test_begin_commands(), &test_error));
    }
    ck_assert_int_eq(test_vulkan_watch.fallible_calls, calls);
    test_submit_commands(commands, FRAMES);
    const float *together = read_out(&j);
    osd_tessellation_counts counts = {0};
    for (size_t i = 0, last = 0; i < FRAMES; ++i, last = counts.vertex_count) {
        ASSERT_OK(osd_tessellator_run(j.tessellator, &frames[i], &test_error));
        ASSERT_OK(osd_tessellator_counts(j.tessellator, &counts, &test_error));
        ck_assert(counts.vertex_count > last && counts.coarsened == 0);
        ck_assert_mem_eq(read_out(&j) + i * OUT_FLOATS, together + i * OUT_FLOATS,
                         4 * (COUNT_WORDS + 3 * (size_t)counts.vertex_count));
    }
    job_close(&j);
}
END_TEST

START_TEST(what_cannot_be_done_is_refused_and_records_nothing) {
    job j = {.device = test_vulkan_device()}, cpu = {0};
    ASSERT_OK(job_open(&j, test_context, false));
    ASSERT_OK(osd_device_create(test_context, NULL, &cpu.device, &test_error));
    ASSERT_OK(job_open(&cpu, test_context, false));
    osd_device_frame frame = frame_of(&j, 0);
    VkCommandBuffer commands = test_begin_commands();
    const long dispatches = test_vulkan_watch.dispatches;
    ASSERT_FAILS(osd_vulkan_evaluator_record(j.evaluator, &frame, NULL, &test_error), OSD_ERROR_INPUT, "is NULL");
    ASSERT_FAILS(osd_vulkan_evaluator_record(cpu.evaluator, &frame, commands, &test_error), OSD_ERROR_INPUT,
                 "the cpu backend cannot record");
    frame.refined.size = 10;
    ASSERT_FAILS(osd_vulkan_evaluator_record(j.evaluator, &frame, commands, &test_error), OSD_ERROR_INPUT,
                 "its size is 10");
    ASSERT_FAILS(osd_vulkan_tables_indices(j.device, j.tables, OSD_ORDER_STABLE,
                                           &(osd_view){j.out.handle, 1, .offset = 2, .size = 385}, &test_error),
                 OSD_ERROR_INPUT, "383");
    ck_assert_int_eq(test_vulkan_watch.dispatches, dispatches);
    test_submit_commands(&commands, 1);
    osd_device_evaluator *backwards = NULL;
    const osd_evaluator_desc gradients = {sizeof gradients, .vertex_width = 3, .gradients = 1};
    ASSERT_FAILS(osd_device_evaluator_create(j.device, j.tables, &gradients, &backwards, &test_error),
                 OSD_ERROR_UNAVAILABLE, "has no gradients");
    ck_assert(osd_vulkan_buffer_handle(j.device, osd_vulkan_buffer_object(j.device, &j.out)) == j.out.handle);
    ck_assert_ptr_null(osd_vulkan_buffer_object(cpu.device, &cpu.out));
    job_close(&j), job_close(&cpu);
    osd_device_destroy(cpu.device);
}
END_TEST

/* Otherwise their silence in the other tests would mean nothing. */
START_TEST(the_layers_do_report_a_missing_barrier) {
    osd_buffer buffers[2];
    for (int i = 0; i < 2; ++i) ASSERT_OK(osd_buffer_create(test_vulkan_device(), 64, &buffers[i], &test_error));
    VkCommandBuffer commands = test_begin_commands();
    test_expected_messages = 1;
    for (int i = 0; i < 2; ++i)
        vkCmdCopyBuffer(commands, osd_vulkan_buffer_object(test_vulkan_device(), &buffers[i]),
                        osd_vulkan_buffer_object(test_vulkan_device(), &buffers[1 - i]), 1, &(VkBufferCopy){0, 0, 64});
    test_submit_commands(&commands, 1);
    const int messages = test_expected_messages - 1;
    test_expected_messages = 0;
    ck_assert_int_gt(messages, 0);
    for (int i = 0; i < 2; ++i) osd_buffer_destroy(test_vulkan_device(), &buffers[i]);
}
END_TEST

/* ---- Failures ---- */

static osd_status whole_job(osd_context *context, int variant) {
    (void)variant;
    job j = {0};
    float first = 0;
    osd_status status = osd_vulkan_device_create(context, &test_vulkan_host, &j.device, &test_error);
    if (status == OSD_OK) status = job_open(&j, context, false);
    const osd_device_frame frame = frame_of(&j, 0);
    if (status == OSD_OK) status = osd_device_evaluator_run(j.evaluator, &frame, &test_error);
    if (status == OSD_OK) status = osd_buffer_read(j.device, &j.out, 0, &first, sizeof first, &test_error);
    ck_assert(status != OSD_OK || fabsf(first - test_refine(j.mesh, &level_2)[0]) < 1e-6f);
    job_close(&j);
    osd_device_destroy(j.device);
    return status;
}

START_TEST(any_call_of_vulkan_s_may_fail_and_nothing_is_left) {
    const bool is_lost = _i != 0;
    const long objects = test_vulkan_watch.live_objects;
    const uint64_t held = osd_context_held_bytes(test_context);
    test_vulkan_watch.failure = is_lost ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const long step = test_step() > 1 ? 2 : 1; /* with which the two failures take turns */
    for (long call = 1 + _i % step;; call += step) {
        test_vulkan_watch.calls_to_failure = call;
        const osd_status status = whole_job(test_context, 0);
        const bool was_reached = test_vulkan_watch.calls_to_failure == 0;
        test_vulkan_watch.calls_to_failure = 0;
        ck_assert(test_vulkan_watch.live_objects == objects && osd_context_held_bytes(test_context) == held);
        if (!was_reached) {
            ck_assert(status == OSD_OK && call > 30);
            return;
        }
        ASSERT_FAILS(status, is_lost ? OSD_ERROR_DEVICE : OSD_ERROR_MEMORY, is_lost ? "was lost" : "out of memory");
    }
}
END_TEST

START_TEST(any_allocation_on_the_host_may_fail) {
    const long objects = test_vulkan_watch.live_objects;
    test_each_allocation_failing(whole_job, 0);
    ck_assert_int_eq(test_vulkan_watch.live_objects, objects);
}
END_TEST

/* A face of 70,000 corners is a loop past the software device's limit. Any other device gives the face's centre. */
START_TEST(a_loop_that_is_cut_short_is_an_error) {
    enum { CORNERS = 70000 };
    uint32_t *corners = TEST_NEW(uint32_t, CORNERS);
    float *values = TEST_NEW(float, CORNERS), centre = 0;
    for (uint32_t i = 0; i < CORNERS; ++i) corners[i] = i, values[i] = i < CORNERS / 2 ? 0 : 2;
    job j = {test_vulkan_device(),
             .mesh = test_mesh(&(osd_mesh_desc){sizeof(osd_mesh_desc), CORNERS, 1, CORNERS, .face_vertices = corners})};
    j.tables = test_tables(j.mesh, &(osd_tables_desc){sizeof(osd_tables_desc), 1, .method = OSD_METHOD_LEVELS});
    ASSERT_OK(osd_device_evaluator_create(j.device, j.tables, &(osd_evaluator_desc){sizeof xyz, .vertex_width = 1},
                                          &j.evaluator, &test_error));
    ASSERT_OK(osd_buffer_create(j.device, sizeof(float[4][CORNERS]), &j.out, &test_error));
    ASSERT_OK(osd_buffer_write(j.device, &j.out, 0, values, sizeof(float[CORNERS]), &test_error));
    const osd_device_frame frame = {sizeof frame, .cage = {j.out.handle, .length = 1},
                                    .refined = {j.out.handle, 1, .offset = CORNERS}};
    ASSERT_OK(osd_device_evaluator_run(j.evaluator, &frame, &test_error));
    const osd_status status =
        osd_buffer_read(j.device, &j.out, sizeof(float[CORNERS]), &centre, sizeof centre, &test_error);
    if (status == OSD_OK)
        ck_assert_float_eq_tol(centre, 1, 1e-5f);
    else
        ASSERT_FAILS(status, OSD_ERROR_LIMIT, "cut a shader's loops short");
    job_close(&j);
    ASSERT_OK(osd_device_wait(j.device, &test_error));
}
END_TEST

void test_add_all(TCase *tests) {
    tcase_add_test(tests, frames_in_flight_keep_apart_and_recording_only_records);
    tcase_add_test(tests, tessellations_in_flight_keep_their_own_goals);
    tcase_add_test(tests, what_cannot_be_done_is_refused_and_records_nothing);
    tcase_add_test(tests, the_layers_do_report_a_missing_barrier);
    tcase_add_loop_test(tests, any_call_of_vulkan_s_may_fail_and_nothing_is_left, 0, 2);
    tcase_add_test(tests, any_allocation_on_the_host_may_fail);
    tcase_add_test(tests, a_loop_that_is_cut_short_is_an_error);
}
