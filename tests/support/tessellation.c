#include "support/tessellation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef TESTS_USE_VULKAN
#include "support/vulkan.h"

osd_device *test_device(osd_context *context) { return (void)context, test_vulkan_device(); }
void test_device_close(osd_device *device) { (void)device; }
#else
void test_device_close(osd_device *device) { osd_device_destroy(device); }

osd_device *test_device(osd_context *context) {
    const osd_device_desc desc = {sizeof desc, .backend = test_on_gpu ? OSD_BACKEND_CUDA : OSD_BACKEND_CPU};
    osd_device *device = NULL;
    ASSERT_OK(osd_device_create(context, &desc, &device, &test_error));
    return device;
}
#endif

test_tessellator test_tessellator_open(const osd_mesh *mesh, const osd_tables_desc *rules, osd_split split) {
    test_tessellator t = {test_device(test_context), NULL, test_describe(mesh), (split & OSD_SPLIT_UVS) != 0};
    const osd_tessellator_desc desc = {sizeof desc, split, rules};
    ASSERT_OK(osd_tessellator_create(t.device, mesh, &desc, &t.tessellator, &test_error));
    return t;
}

void test_tessellator_close(test_tessellator *t) {
    osd_tessellator_destroy(t->tessellator);
    test_device_close(t->device);
}

/* ---- Frames ---- */

enum { GUARD_WORDS = 64, VERTEX_WORDS = 15, TRIANGLE_WORDS = 4 }; /* a vertex ends with a word that is never written */

static osd_buffer upload(osd_device *device, const void *host, size_t words) {
    osd_buffer buffer;
    if (host == NULL) host = memset(TEST_NEW(uint32_t, words), 0xFF, 4 * words);
    ASSERT_OK(osd_buffer_create(device, 4 * words, &buffer, &test_error));
    ASSERT_OK(osd_buffer_write(device, &buffer, 0, host, 4 * words, &test_error));
    return buffer;
}

static uint32_t *take_back(osd_device *device, osd_buffer *buffer) {
    uint32_t *words = TEST_NEW(uint32_t, buffer->size_bytes / 4);
    ASSERT_OK(osd_buffer_read(device, buffer, 0, words, buffer->size_bytes, &test_error));
    osd_buffer_destroy(device, buffer);
    return words;
}

/* Packs one output of an interleaved buffer, and puts back the words that stood there before the frame. */
static void *extract(uint32_t *words, osd_view view, uint32_t count) {
    uint32_t *packed = TEST_NEW(uint32_t, (size_t)count * view.length);
    bool all_written = true;
    for (size_t i = 0; i < (size_t)count * view.length; ++i) {
        uint32_t *word = &words[view.offset + i / view.length * view.stride + i % view.length];
        all_written = all_written && *word != UINT32_MAX;
        packed[i] = *word, *word = UINT32_MAX;
    }
    ck_assert(all_written);
    return packed;
}

static test_triangles unpack(const osd_tessellation_frame *f, uint32_t *words, size_t size) {
    test_triangles made;
    memcpy(&made.counts, extract(words, f->counts, 1), sizeof made.counts);
    made.vertex_count = made.counts.vertex_count, made.count = made.counts.index_count / 3;
    ck_assert(made.vertex_count <= f->vertex_capacity && made.count <= f->triangle_capacity);
    made.positions = extract(words, f->positions, made.vertex_count);
    made.normals = extract(words, f->normals, made.vertex_count);
    made.du = extract(words, f->du, made.vertex_count);
    made.uvs = extract(words, f->uvs, made.vertex_count);
    made.locations = extract(words, f->locations, made.vertex_count);
    made.indices = extract(words, f->indices, made.count);
    made.base_faces = extract(words, f->base_faces, made.count);
    size_t strays = 0;
    for (size_t i = 0; i < size; ++i) strays += words[i] != UINT32_MAX;
    for (size_t i = 0; i < made.counts.index_count; ++i) strays += made.indices[i] >= made.vertex_count;
    ck_assert_uint_eq(strays, 0);
    return made;
}

test_triangles test_tessellate(const test_tessellator *t, const osd_goal *goal, uint32_t vertex_capacity,
                               uint32_t triangle_capacity) {
    osd_buffer cage = upload(t->device, t->cage.positions, 3 * (size_t)t->cage.vertex_count), rates = {0};
    osd_goal own = goal != NULL ? *goal : (osd_goal){0};
    if (own.rates.length != 0) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        rates = upload(t->device, (const void *)(uintptr_t)own.rates.buffer, own.rates.size);
    own.rates.buffer = rates.handle;
    osd_tessellation_frame f = {sizeof f, .goal = goal != NULL ? &own : NULL, .cage = {cage.handle, .length = 3}};
    osd_tessellation_counts counts;
    if (vertex_capacity == 0 && triangle_capacity == 0) {
        ASSERT_OK(osd_tessellator_run(t->tessellator, &f, &test_error));
        ASSERT_OK(osd_tessellator_counts(t->tessellator, &counts, &test_error));
        vertex_capacity = counts.vertex_count + 1, triangle_capacity = counts.index_count / 3 + 1;
    }
    const size_t triangles = 1 + (size_t)VERTEX_WORDS * vertex_capacity + GUARD_WORDS;
    const size_t end = triangles + (size_t)TRIANGLE_WORDS * triangle_capacity + GUARD_WORDS, size = end + 12;
    osd_buffer out = upload(t->device, NULL, size);
    f.vertex_capacity = vertex_capacity, f.triangle_capacity = triangle_capacity;
    f.positions = (osd_view){out.handle, 3, VERTEX_WORDS, 1, size};
    f.normals = (osd_view){out.handle, 3, VERTEX_WORDS, 4, size};
    f.du = (osd_view){out.handle, 3, VERTEX_WORDS, 7, size};
    f.locations = (osd_view){out.handle, 3, VERTEX_WORDS, 10, size};
    f.uvs = (osd_view){out.handle, t->has_uvs ? 2 : 0, VERTEX_WORDS, 13, size};
    f.indices = (osd_view){out.handle, 3, TRIANGLE_WORDS, triangles, size};
    f.base_faces = (osd_view){out.handle, 1, TRIANGLE_WORDS, triangles + 3, size};
    f.counts = (osd_view){out.handle, 12, 12, end, size};
    ASSERT_OK(osd_tessellator_run(t->tessellator, &f, &test_error));
    ASSERT_OK(osd_tessellator_counts(t->tessellator, &counts, &test_error));
    const test_triangles made = unpack(&f, take_back(t->device, &out), size);
    ck_assert_mem_eq(&made.counts, &counts, sizeof counts);
    osd_buffer_destroy(t->device, &cage);
    osd_buffer_destroy(t->device, &rates);
    return made;
}

void test_assert_same_when_packed(const test_tessellator *t, const test_triangles *made, uint32_t offset) {
    const size_t indices = offset + 6 * (size_t)made->vertex_count + GUARD_WORDS;
    const size_t size = indices + 3 * (size_t)made->count + GUARD_WORDS, vertex_bytes = 12 * (size_t)made->vertex_count;
    osd_buffer cage = upload(t->device, t->cage.positions, 3 * (size_t)t->cage.vertex_count);
    osd_buffer out = upload(t->device, NULL, size);
    const osd_tessellation_frame f = {sizeof f,
                                      .cage = {cage.handle, .length = 3},
                                      .vertex_capacity = made->vertex_count,
                                      .triangle_capacity = made->count,
                                      .positions = {out.handle, 3, 6, offset, size},
                                      .normals = {out.handle, 3, 6, offset + 3, size},
                                      .indices = {out.handle, 3, 3, indices, size}};
    ASSERT_OK(osd_tessellator_run(t->tessellator, &f, &test_error));
    uint32_t *words = take_back(t->device, &out);
    ck_assert(memcmp(extract(words, f.positions, made->vertex_count), made->positions, vertex_bytes) == 0);
    ck_assert(memcmp(extract(words, f.normals, made->vertex_count), made->normals, vertex_bytes) == 0);
    ck_assert(memcmp(extract(words, f.indices, made->count), made->indices, 12 * (size_t)made->count) == 0);
    size_t strays = 0;
    for (size_t i = 0; i < size; ++i) strays += words[i] != UINT32_MAX;
    ck_assert_uint_eq(strays, 0);
    osd_buffer_destroy(t->device, &cage);
}

float *test_sample(const osd_mesh *mesh, const osd_tables_desc *rules, const float *values,
                   const osd_location *locations, uint32_t count) {
    const uint32_t width = rules->channel.face_values != NULL ? 2 : 3;
    float *out = TEST_NEW(float, 9 * (size_t)count);
    const osd_frame frame = {sizeof frame, .cage = {values, .length = width}};
    const osd_batch batch = {
        sizeof batch, count, locations, {out, width, 9, 0, 0}, {out, width, 9, 3, 0}, .dv = {out, width, 9, 6, 0}};
    osd_surface *surface = NULL;
    osd_sampler *sampler = NULL;
    ASSERT_OK(osd_surface_create(test_context, mesh, rules, &surface, &test_error));
    ASSERT_OK(
        osd_sampler_create(surface, &(osd_sampler_desc){sizeof(osd_sampler_desc), width, 0}, &sampler, &test_error));
    ASSERT_OK(osd_sampler_load(sampler, &frame, &test_error));
    ASSERT_OK(osd_sampler_run(sampler, &batch, &test_error));
    osd_sampler_destroy(sampler);
    osd_surface_destroy(surface);
    return out;
}

/* ---- Judging ---- */

static int compare_keys(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* An edge's key is its lower vertex, its higher one, and a bit for its direction. */
test_shape test_shape_of(const uint32_t *indices, uint32_t face_count, uint32_t face_size) {
    const size_t count = (size_t)face_count * face_size;
    uint64_t *keys = TEST_NEW(uint64_t, count + 1), *vertices = TEST_NEW(uint64_t, count);
    test_shape shape = {face_count, 0, true};
    for (size_t i = 0; i < count; ++i) {
        const uint64_t from = indices[i], to = indices[i - i % face_size + (i + 1) % face_size];
        keys[i] = from < to ? from << 32 | to << 1 : to << 32 | from << 1 | 1, vertices[i] = from;
        shape.is_oriented = shape.is_oriented && from != to;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    qsort(vertices, count, sizeof *vertices, compare_keys);
    keys[count] = UINT64_MAX;
    for (size_t i = 0; i < count; ++i) {
        const bool is_first = i == 0 || keys[i - 1] / 2 != keys[i] / 2;
        shape.euler += (i == 0 || vertices[i - 1] != vertices[i]) - is_first;
        shape.open_edges += is_first && keys[i + 1] / 2 != keys[i] / 2;
        shape.is_oriented = shape.is_oriented && keys[i + 1] != keys[i];
    }
    return shape;
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* The square of the distance from the origin: to the plane if the foot is inside, and otherwise to an edge. */
static double squared_distance(double corners[3][3]) {
    double edges[3][3], normal[3], least = INFINITY;
    for (int i = 0; i < 9; ++i) edges[i / 3][i % 3] = corners[(i / 3 + 1) % 3][i % 3] - corners[i / 3][i % 3];
    for (int c = 0; c < 3; ++c)
        normal[c] = edges[0][(c + 1) % 3] * edges[1][(c + 2) % 3] - edges[0][(c + 2) % 3] * edges[1][(c + 1) % 3];
    bool inside = dot(normal, normal) > 0;
    for (int i = 0; i < 3; ++i) {
        const double *a = corners[i], *e = edges[i], t = fmin(fmax(-dot(a, e) / dot(e, e), 0), 1);
        const double foot[3] = {a[0] + t * e[0], a[1] + t * e[1], a[2] + t * e[2]};
        const double turn[3] = {a[1] * e[2] - a[2] * e[1], a[2] * e[0] - a[0] * e[2], a[0] * e[1] - a[1] * e[0]};
        least = fmin(least, dot(foot, foot)), inside = inside && dot(turn, normal) >= 0;
    }
    return inside ? fmin(least, pow(dot(corners[0], normal), 2) / dot(normal, normal)) : least;
}

double test_distance_to_mesh(const test_triangles *mesh, const float point[3]) {
    double least = INFINITY;
    for (const uint32_t *at = mesh->indices; at < mesh->indices + 3 * (size_t)mesh->count; at += 3) {
        double corners[3][3];
        bool is_far = false; /* all three are further along one axis than the nearest so far */
        for (size_t c = 0; c < 3 && !is_far; ++c) {
            for (int i = 0; i < 3; ++i) corners[i][c] = (double)mesh->positions[3 * (size_t)at[i] + c] - point[c];
            is_far = (corners[0][c] > least && corners[1][c] > least && corners[2][c] > least) ||
                     (corners[0][c] < -least && corners[1][c] < -least && corners[2][c] < -least);
        }
        if (!is_far) least = fmin(least, sqrt(squared_distance(corners)));
    }
    return least;
}
