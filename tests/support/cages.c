#include "support/cages.h"

#include <math.h>
#include <string.h>

uint32_t test_below(test_random *random, uint32_t bound) {
    random->state = random->state * 6364136223846793005u + 1442695040888963407u;
    const uint64_t mixed = (random->state ^ random->state >> 29) * 0x9E3779B97F4A7C15u;
    return (uint32_t)((mixed >> 32) * bound >> 32);
}

float test_between(test_random *random, float low, float high) {
    return low + (high - low) * (float)test_below(random, 1u << 24) * 0x1p-24f;
}

float *test_noise(test_random *random, size_t count) {
    float *values = TEST_NEW(float, count);
    for (size_t i = 0; i < count; ++i) values[i] = test_between(random, -1, 1);
    return values;
}

osd_mesh *test_parse(const char *obj) {
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_mesh_parse_obj(test_context, "cage.obj", obj, strlen(obj), &mesh, &test_error));
    return mesh;
}

osd_mesh *test_mesh(const osd_mesh_desc *desc) {
    osd_mesh *mesh = NULL;
    ASSERT_OK(osd_mesh_create(test_context, desc, &mesh, &test_error));
    return mesh;
}

osd_mesh_desc test_describe(const osd_mesh *mesh) {
    osd_mesh_desc desc = {.struct_size = sizeof desc};
    ASSERT_OK(osd_mesh_describe(mesh, &desc, &test_error));
    return desc;
}

typedef struct face_list {
    uint32_t *sizes, *corners;
    uint32_t count, corner_count;
} face_list;

static face_list room_for(uint32_t corners) {
    return (face_list){TEST_NEW(uint32_t, corners), TEST_NEW(uint32_t, corners), 0, 0};
}

static void add_face(face_list *faces, uint32_t size, const uint32_t *corners) {
    memcpy(faces->corners + faces->corner_count, corners, size * sizeof *corners);
    faces->sizes[faces->count++] = size;
    faces->corner_count += size;
}

/* Starts the face at corner `turn`. */
static void add_turned(face_list *faces, uint32_t size, const uint32_t *corners, uint32_t turn) {
    uint32_t turned[8];
    for (uint32_t i = 0; i < size; ++i) turned[i] = corners[(i + turn) % size];
    add_face(faces, size, turned);
}

static void add_split(face_list *faces, const uint32_t quad[4], uint32_t diagonal, uint32_t turn) {
    for (uint32_t i = diagonal; i < 4; i += 2)
        add_turned(faces, 3, (const uint32_t[]){quad[i], quad[(i + 1) % 4], quad[(i + 2) % 4]}, turn);
}

static osd_mesh_desc describe_faces(const face_list *faces, uint32_t vertex_count, const float *positions) {
    return (osd_mesh_desc){.struct_size = sizeof(osd_mesh_desc),
                           .vertex_count = vertex_count,
                           .positions = positions,
                           .face_count = faces->count,
                           .face_sizes = faces->sizes,
                           .face_vertices = faces->corners};
}

static uint32_t grid_vertex(uint32_t columns, uint32_t rows, uint32_t x, uint32_t y) {
    return y % rows * columns + x % columns;
}

static void grid_quad(uint32_t columns, uint32_t rows, uint32_t x, uint32_t y, uint32_t out[4]) {
    for (uint32_t i = 0; i < 4; ++i) out[i] = grid_vertex(columns, rows, x + (i == 1 || i == 2), y + i / 2);
}

static float *torus_positions(uint32_t columns, uint32_t rows, uint32_t spare) {
    float *positions = TEST_NEW(float, 3 * ((size_t)columns * rows + spare)), *p = positions;
    for (uint32_t y = 0; y < rows; ++y)
        for (uint32_t x = 0; x < columns; ++x) {
            const float around = 6.2831853f * (float)x / (float)columns, tube = 6.2831853f * (float)y / (float)rows;
            *p++ = (0.7f + 0.3f * cosf(tube)) * cosf(around);
            *p++ = (0.7f + 0.3f * cosf(tube)) * sinf(around);
            *p++ = 0.3f * sinf(tube);
        }
    return positions;
}

osd_mesh_desc test_torus(uint32_t columns, uint32_t rows, bool triangles) {
    face_list faces = room_for(6 * columns * rows);
    for (uint32_t cell = 0; cell < columns * rows; ++cell) {
        uint32_t quad[4];
        grid_quad(columns, rows, cell % columns, cell / columns, quad);
        if (triangles)
            add_split(&faces, quad, 0, 0);
        else
            add_face(&faces, 4, quad);
    }
    return describe_faces(&faces, columns * rows, torus_positions(columns, rows, 0));
}

osd_mesh_desc test_cone(uint32_t sides) {
    face_list faces = room_for(4 * sides);
    uint32_t *base = TEST_NEW(uint32_t, sides);
    float *positions = torus_positions(sides, 1, 1);
    positions[3 * sides + 2] = 1;
    for (uint32_t i = 0; i < sides; ++i) {
        base[i] = sides - 1 - i;
        add_face(&faces, 3, (const uint32_t[]){i, (i + 1) % sides, sides});
    }
    add_face(&faces, sides, base);
    return describe_faces(&faces, sides + 1, positions);
}

/* Half of the values are whole or infinite, where the rules jump. */
static float random_sharpness(test_random *random) {
    static const float round_values[] = {0, 0.5f, 1, 1, 2, 3, OSD_SHARP, OSD_SHARP};
    return test_below(random, 2) ? round_values[test_below(random, 8)] : test_between(random, 0, 4.5f);
}

/* Creases one corner's edge in `rarity`; a `most` of 0 takes the mix above. */
static void add_creases(osd_mesh_desc *desc, test_random *random, uint32_t rarity, float most) {
    size_t corner_count = 0;
    for (uint32_t face = 0; face < desc->face_count; ++face) corner_count += desc->face_sizes[face];
    osd_crease *creases = TEST_NEW(osd_crease, corner_count);
    const uint32_t *v = desc->face_vertices;
    for (uint32_t face = 0; face < desc->face_count; v += desc->face_sizes[face++])
        for (uint32_t i = 0; i < desc->face_sizes[face]; ++i)
            if (test_below(random, rarity) == 0)
                creases[desc->crease_count++] =
                    (osd_crease){v[i], v[(i + 1) % desc->face_sizes[face]],
                                 most > 0 ? test_between(random, 0, most) : random_sharpness(random)};
    desc->creases = creases;
}

void test_crease_all(osd_mesh_desc *desc, float most) { add_creases(desc, &(test_random){1}, 1, most); }

static void add_grid(face_list *faces, test_random *random, uint32_t columns, uint32_t rows, bool triangles) {
    const uint32_t open_columns = test_below(random, 2), open_rows = test_below(random, 2);
    const uint32_t odds = test_below(random, 3) == 0 ? 1000 : 12;
    for (uint32_t y = 0; y < rows - open_rows; ++y)
        for (uint32_t x = 0; x < columns - open_columns; ++x) {
            const uint32_t choice = test_below(random, odds), turn = test_below(random, 12);
            uint32_t quad[4], next[4];
            grid_quad(columns, rows, x, y, quad);
            grid_quad(columns, rows, x + 1, y, next);
            if (choice == 0 && faces->count != 0) continue;
            if (triangles || choice == 1) {
                add_split(faces, quad, choice < 4, turn);
            } else if (choice == 2 && x + 2 < columns) {
                add_turned(faces, 6, (const uint32_t[]){quad[0], quad[1], next[1], next[2], quad[2], quad[3]}, turn);
                ++x;
            } else {
                add_turned(faces, 4, quad, turn);
            }
        }
}

/* Fins on an edge, and faces over any vertices, repeated ones too. */
static void add_defects(face_list *faces, test_random *random, uint32_t vertex_count, bool triangles) {
    for (uint32_t count = 1 + test_below(random, 4); count != 0; --count) {
        uint32_t corners[5];
        for (uint32_t i = 0; i < 5; ++i) corners[i] = test_below(random, vertex_count);
        if (test_below(random, 2) == 0)
            memcpy(corners, faces->corners + test_below(random, faces->corner_count - 1), 2 * sizeof *corners);
        add_face(faces, triangles ? 3 : 3 + test_below(random, 3), corners);
    }
}

enum { MOST_EDIT_LEVEL = 3, MOST_EDIT_WIDTH = 3, MOST_TAGS = TEST_EDIT_VALUES / MOST_EDIT_WIDTH };

static void add_edits(osd_mesh_desc *desc, test_random *random, osd_scheme scheme) {
    osd_edit *edits = TEST_NEW(osd_edit, MOST_TAGS);
    uint32_t *children = TEST_NEW(uint32_t, (size_t)MOST_TAGS * MOST_EDIT_LEVEL);
    const uint32_t levels = 1 + test_below(random, MOST_EDIT_LEVEL + 1);
    for (; desc->edit_count < MOST_TAGS; ++desc->edit_count) {
        osd_edit *edit = &edits[desc->edit_count];
        edit->target = (osd_edit_target)(test_below(random, 2) * test_below(random, 4));
        edit->op = (osd_edit_op)test_below(random, 3);
        edit->face = test_below(random, desc->face_count < 4 ? desc->face_count : 4); /* so that some coincide */
        edit->level = test_below(random, levels);
        edit->first_child = desc->edit_child_count;
        edit->element = test_below(random, 3);
        edit->offset = test_below(random, 3);
        edit->width = 1 + test_below(random, MOST_EDIT_WIDTH);
        edit->first_value = MOST_EDIT_WIDTH * desc->edit_count;
        for (uint32_t step = 0; step < edit->level; ++step)
            children[desc->edit_child_count++] =
                test_below(random, step == 0 && scheme != OSD_SCHEME_LOOP ? desc->face_sizes[edit->face] : 4);
    }
    desc->edits = edits;
    desc->edit_children = children;
    desc->edit_value_count = TEST_EDIT_VALUES;
    desc->edit_values = test_noise(random, desc->edit_value_count);
}

static void add_tags(osd_mesh_desc *desc, test_random *random) {
    osd_sharp_vertex *sharp = TEST_NEW(osd_sharp_vertex, MOST_TAGS);
    uint32_t *holes = TEST_NEW(uint32_t, MOST_TAGS);
    for (uint32_t i = 0; i < MOST_TAGS; ++i) {
        sharp[i].vertex = test_below(random, desc->vertex_count);
        sharp[i].sharpness = random_sharpness(random);
        holes[i] = test_below(random, desc->face_count);
    }
    desc->sharp_vertices = sharp;
    desc->sharp_vertex_count = test_below(random, MOST_TAGS);
    desc->holes = holes;
    desc->hole_count = test_below(random, 3);
    add_creases(desc, random, 1 + test_below(random, 12), 0);
}

osd_mesh_desc test_random_cage(uint32_t seed, osd_tables_desc *tables) {
    static const osd_scheme schemes[] = {OSD_SCHEME_CATMARK, OSD_SCHEME_LOOP,     OSD_SCHEME_CATMARK, OSD_SCHEME_LOOP,
                                         OSD_SCHEME_CATMARK, OSD_SCHEME_BILINEAR, OSD_SCHEME_CATMARK};
    test_random random = {seed};
    *tables = (osd_tables_desc){.struct_size = sizeof *tables, .scheme = schemes[seed % 7], .level_count = seed % 6};
    tables->boundary = (osd_boundary)test_below(&random, 4);
    tables->creasing = (osd_creasing)test_below(&random, 3);
    tables->triangles = (osd_triangles)test_below(&random, 3);
    const bool triangles = tables->scheme == OSD_SCHEME_LOOP;
    const uint32_t columns = 3 + test_below(&random, 5), rows = 3 + test_below(&random, 5), spare = 2;
    const uint32_t vertex_count = columns * rows + spare;
    face_list faces = room_for(6 * vertex_count + 20);
    add_grid(&faces, &random, columns, rows, triangles);
    if (test_below(&random, 3) == 0) add_defects(&faces, &random, vertex_count, triangles);
    float *positions = torus_positions(columns, rows, spare);
    for (uint32_t i = 0; i < 3 * vertex_count; ++i) positions[i] += test_between(&random, -0.05f, 0.05f);
    osd_mesh_desc desc = describe_faces(&faces, vertex_count, positions);
    if (test_below(&random, 5) != 0) add_tags(&desc, &random);
    if (test_below(&random, 3) == 0) add_edits(&desc, &random, tables->scheme);
    return desc;
}

osd_channel test_random_channel(const osd_mesh_desc *cage, uint32_t seed) {
    enum { ISLANDS = 3 };
    test_random random = {seed};
    size_t corner_count = 0;
    for (uint32_t face = 0; face < cage->face_count; ++face) corner_count += cage->face_sizes[face];
    uint32_t *values = TEST_NEW(uint32_t, corner_count);
    for (uint32_t face = 0, corner = 0, island = 0; face < cage->face_count; ++face) {
        if (test_below(&random, 5) == 0) island = test_below(&random, ISLANDS);
        for (const uint32_t end = corner + cage->face_sizes[face]; corner < end; ++corner)
            values[corner] =
                ISLANDS * cage->face_vertices[corner] + (island + (test_below(&random, 40) == 0)) % ISLANDS;
    }
    return (osd_channel){values, ISLANDS * cage->vertex_count, (osd_uv_interpolation)(OSD_UV_NONE + seed / 42 % 6)};
}
