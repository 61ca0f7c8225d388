#include "io/scene/geometry.h"

#include <math.h>
#include <stdio.h>

enum { TRIANGLES = 4, TRIANGLE_STRIP = 5, TRIANGLE_FAN = 6 }; /* a primitive's mode; lower ones are points and lines */

/* ---- Channels ---- */

osd_gltf_meaning osd_gltf_meaning_of(osd_word semantic) {
    static const char *const names[OSD_GLTF_OTHER] = {"POSITION", "NORMAL",  "TANGENT", "TEXCOORD_",
                                                      "COLOR_",   "JOINTS_", "WEIGHTS_"};
    uint32_t i = 0;
    while (i < OSD_GLTF_OTHER &&
           !(i < OSD_GLTF_UV ? osd_word_is(semantic, names[i]) : osd_word_starts_with(semantic, names[i])))
        ++i;
    return (osd_gltf_meaning)i;
}

void osd_gltf_attribute_name(osd_word semantic, uint32_t target, char out[OSD_GLTF_NAME_BYTES]) {
    const osd_gltf_meaning meaning = osd_gltf_meaning_of(semantic);
    const int length = (int)osd_min((uint32_t)osd_word_size(semantic), OSD_GLTF_NAME_BYTES);
    /* The underscore that a file should have put on a name of its own keeps that apart from ours. */
    const char *mark = meaning == OSD_GLTF_OTHER && !osd_word_starts_with(semantic, "_") ? "_" : "";
    const char *own = meaning == OSD_GLTF_NORMAL            ? OSD_NORMAL
                      : meaning == OSD_GLTF_TANGENT         ? OSD_TANGENT
                      : osd_word_is(semantic, "TEXCOORD_0") ? OSD_UV
                                                            : NULL;
    if (target != OSD_NONE)
        snprintf(out, OSD_GLTF_NAME_BYTES, "morph %u %.*s", target, length, semantic.begin);
    else if (own != NULL)
        snprintf(out, OSD_GLTF_NAME_BYTES, "%s", own);
    else
        snprintf(out, OSD_GLTF_NAME_BYTES, "%s%.*s", mark, length, semantic.begin);
}

osd_gltf_channel *osd_gltf_channel_add(osd_gltf *g, const osd_json_value *user, osd_gltf_channel like, osd_pool *pool,
                                       osd_gltf_channels *channels) {
    const uint32_t index = osd_intern(&channels->names, pool, like.name, (uint32_t)strlen(like.name));
    like.values = NULL;
    if (index == OSD_MAX_ATTRIBUTES)
        osd_gltf_blame(g, OSD_ERROR_LIMIT, user,
                       "attributes, morph targets and joints in use are together past the limit of %u",
                       OSD_MAX_ATTRIBUTES);
    if (index >= OSD_MAX_ATTRIBUTES || (index == channels->list.count && !OSD_PUSH(pool, channels->list, like)))
        return NULL;
    osd_gltf_channel *channel = &channels->list.items[index];
    channel->width = osd_max(channel->width, like.width);
    return channel;
}

bool osd_gltf_channels_fill(osd_gltf_channels *channels, uint32_t vertex_count, osd_pool *pool) {
    for (uint32_t i = 0; i < channels->list.count; ++i) {
        osd_gltf_channel *c = &channels->list.items[i];
        const size_t count = (size_t)vertex_count * c->width;
        if (c->values != NULL) continue;
        if ((c->values = OSD_NEW_ZEROED(pool, float, count)) == NULL) return false;
        for (size_t k = 0; c->meaning == OSD_GLTF_COLOUR && !c->is_morph && k < count; ++k) c->values[k] = 1;
    }
    return true;
}

/* ---- Triangles ---- */

/* One accessor of a primitive, and where it goes. */
typedef struct source {
    osd_gltf_accessor accessor, weights; /* the second goes with joints */
    uint32_t channel;                    /* OSD_NONE for joints */
    uint32_t first_vertex, end_vertex;
} source;

typedef struct reader {
    osd_gltf *g;
    osd_pool *pool, scratch;
    osd_gltf_geometry *out;
    osd_index_list rows; /* of each vertex, in its primitive's accessors */
    OSD_LIST(source) sources;
} reader;

bool osd_gltf_has_triangles(const osd_json_value *primitive) {
    const osd_json_value *mode = osd_json_member(primitive, "mode");
    return (mode == NULL || *mode->text.begin >= '0' + TRIANGLES) &&
           osd_json_member(osd_json_member(primitive, "attributes"), "POSITION") != NULL;
}

/* Rows that no buffer holds cost the file nothing, so their count is no proof of a mesh that large. */
static bool check_backed(osd_gltf *g, const osd_json_value *primitive, const osd_gltf_accessor *a) {
    if (a->rows.data != NULL || a->rows.count <= 4 * (uint64_t)a->places.count) return true;
    if (osd_gltf_extension(primitive, "KHR_draco_mesh_compression") != NULL)
        return OSD_GLTF_FAIL(
            g, primitive,
            "it needs the extension KHR_draco_mesh_compression, which Osier cannot read; export it without compression");
    return OSD_GLTF_FAIL(g, a->json, "it has no bufferView, though it gives a primitive's positions or indices");
}

/* Adds triangles of rows. Those that use a row twice only serve to join strips. */
static bool add_triangles(reader *r, const osd_json_value *primitive, uint32_t row_count) {
    const osd_json_value *number = osd_json_member(primitive, "indices");
    osd_gltf_accessor indices = {.rows = {.count = row_count}};
    uint64_t mode = TRIANGLES;
    if (!osd_gltf_whole(r->g, primitive, "mode", &mode)) return false;
    if (mode < TRIANGLES || mode > TRIANGLE_FAN) return OSD_GLTF_FAIL(r->g, primitive, "its mode is unknown");
    if (number != NULL && (!osd_gltf_accessor_open(r->g, number, &indices) || !check_backed(r->g, primitive, &indices)))
        return false;
    if (number != NULL && (indices.width != 1 || !osd_gltf_is_unsigned(indices.rows.component)))
        return OSD_GLTF_FAIL(r->g, number, "its accessor must hold unsigned scalars");
    if (mode == TRIANGLES && indices.rows.count % 3 != 0)
        return OSD_GLTF_FAIL(r->g, primitive, "its %u corners make no whole number of triangles", indices.rows.count);
    for (uint32_t at = 0; at + 2 < indices.rows.count; at += mode == TRIANGLES ? 3 : 1) {
        const uint32_t turns = mode == TRIANGLE_STRIP ? at % 2 : 0; /* every other triangle of a strip runs backwards */
        uint32_t rows[3] = {mode == TRIANGLE_FAN ? 0 : at, at + 1 + turns, at + 2 - turns};
        if (!osd_pass_goes_on(r->pool, at) || !OSD_RESERVE(r->pool, r->out->corners, 3u)) return false;
        for (size_t i = 0; number != NULL && i < 3; ++i)
            if ((rows[i] = osd_gltf_accessor_index(&indices, rows[i])) >= row_count)
                return OSD_GLTF_FAIL(r->g, number, "it uses vertex %u, but the primitive has %u, counted from 0",
                                     rows[i], row_count);
        if (rows[0] == rows[1] || rows[1] == rows[2] || rows[2] == rows[0]) continue;
        for (size_t i = 0; i < 3; ++i) r->out->corners.items[r->out->corners.count++] = rows[i];
    }
    return true;
}

/* Turns the corners from `first` on from rows into new vertices, in the rows' order. Primitives often share accessors,
 * and each uses a part. */
static bool add_vertices(reader *r, uint32_t first) {
    const osd_index_list *corners = &r->out->corners;
    uint32_t low = UINT32_MAX, high = 0;
    for (uint32_t i = first; i < corners->count; ++i)
        low = osd_min(low, corners->items[i]), high = osd_max(high, corners->items[i]);
    uint32_t *vertices = OSD_NEW_NONES(&r->scratch, high - low + 1);
    if (vertices == NULL) return false;
    for (uint32_t i = first; i < corners->count; ++i) vertices[corners->items[i] - low] = 0;
    for (uint32_t row = low; row <= high; ++row) {
        if (vertices[row - low] == OSD_NONE) continue;
        vertices[row - low] = r->rows.count;
        if (!OSD_PUSH(&r->scratch, r->rows, row)) return false;
    }
    for (uint32_t i = first; i < corners->count; ++i) corners->items[i] = vertices[corners->items[i] - low];
    osd_pool_give_back(&r->scratch, vertices);
    return true;
}

/* ---- Values ---- */

static bool open_attribute(osd_gltf *g, const osd_json_value *number, bool is_morph, uint32_t row_count,
                           osd_gltf_accessor *a) {
    static const uint32_t widths[][2] = {{3, 3}, {3, 3}, {4, 4}, {2, 2},
                                         {3, 4}, {4, 4}, {4, 4}, {1, 4}}; /* by meaning */
    const osd_gltf_meaning meaning = osd_gltf_meaning_of(number->key);
    if (!osd_gltf_accessor_open(g, number, a)) return false;
    if (a->width < widths[meaning][0] || a->width > widths[meaning][1] ||
        (is_morph && (meaning == OSD_GLTF_JOINTS || meaning == OSD_GLTF_WEIGHTS)))
        return OSD_GLTF_FAIL(g, number, "its accessor is of the wrong type");
    if (a->rows.count < row_count)
        return OSD_GLTF_FAIL(g, number, "its accessor has %u rows, but POSITION has %u", a->rows.count, row_count);
    return true;
}

static bool open_weights(osd_gltf *g, const osd_json_value *attributes, osd_word joints, uint32_t row_count,
                         osd_gltf_accessor *out) {
    char name[OSD_GLTF_NAME_BYTES];
    joints.begin += strlen("JOINTS_");
    snprintf(name, sizeof name, "WEIGHTS_%.*s", OSD_SHOW(joints));
    const osd_json_value *number = osd_json_member(attributes, name);
    return number != NULL ? open_attribute(g, number, false, row_count, out)
                          : OSD_GLTF_FAIL(g, attributes, "it has no %s", name);
}

/* A target's normals and tangents are not read, since they follow from its positions. */
static bool add_sources(reader *r, const osd_json_value *attributes, uint32_t target, uint32_t row_count, source s) {
    if (!osd_json_is(attributes, '{')) return OSD_GLTF_FAIL(r->g, attributes, "an object is expected");
    OSD_JSON_EACH (number, attributes) {
        osd_gltf_channel like = {.meaning = osd_gltf_meaning_of(number->key), .is_morph = target != OSD_NONE};
        if (like.is_morph && (like.meaning == OSD_GLTF_NORMAL || like.meaning == OSD_GLTF_TANGENT)) continue;
        if (!open_attribute(r->g, number, like.is_morph, row_count, &s.accessor)) return false;
        if (like.meaning == OSD_GLTF_WEIGHTS) continue;
        if (like.meaning == OSD_GLTF_JOINTS) {
            s.channel = OSD_NONE;
            if (!open_weights(r->g, attributes, number->key, row_count, &s.weights)) return false;
        } else {
            osd_gltf_attribute_name(number->key, target, like.name);
            like.width = s.accessor.width;
            const osd_gltf_channel *channel = osd_gltf_channel_add(r->g, number, like, r->pool, &r->out->channels);
            if (channel == NULL) return false;
            s.channel = (uint32_t)(channel - r->out->channels.list.items);
        }
        if (!OSD_PUSH(&r->scratch, r->sources, s)) return false;
    }
    return true;
}

static bool add_primitive(reader *r, const osd_json_value *primitive, uint32_t index) {
    const osd_json_value *attributes = osd_json_member(primitive, "attributes"), *targets = NULL, *material = NULL;
    const uint32_t first_corner = r->out->corners.count;
    source s = {.first_vertex = r->rows.count};
    osd_gltf_accessor positions;
    if (!osd_gltf_accessor_open(r->g, osd_json_member(attributes, "POSITION"), &positions) ||
        !check_backed(r->g, primitive, &positions) || !add_triangles(r, primitive, positions.rows.count) ||
        !osd_gltf_array(r->g, primitive, "targets", &targets) ||
        !osd_gltf_item(r->g, osd_json_member(primitive, "material"), OSD_GLTF_MATERIALS, &material))
        return false;
    if (r->out->corners.count == first_corner) return true;
    while (r->out->primitives.count < r->out->corners.count / 3)
        if (!OSD_PUSH(r->pool, r->out->primitives, index)) return false;
    if (!add_vertices(r, first_corner)) return false;
    s.end_vertex = r->rows.count;
    for (uint32_t i = 0; i <= osd_json_count(targets); ++i)
        if (!add_sources(r, i == 0 ? attributes : &targets->items[i - 1], i == 0 ? OSD_NONE : i - 1,
                         positions.rows.count, s))
            return false;
    return true;
}

/* glTF counts v from the top of the image. Normals and tangents are only hints to us, and exporters do write NaN for
 * those of degenerate triangles; such a one stays 0. */
static bool read_values(reader *r, const source *s) {
    const osd_gltf_channel *c = &r->out->channels.list.items[s->channel];
    for (uint32_t vertex = s->first_vertex; vertex < s->end_vertex; ++vertex) {
        float *value = c->values + (size_t)vertex * c->width;
        const uint32_t row = r->rows.items[vertex];
        if (!osd_pass_goes_on(r->pool, vertex)) return false;
        if (!osd_gltf_accessor_read(&s->accessor, row, value)) {
            if (c->meaning != OSD_GLTF_NORMAL && c->meaning != OSD_GLTF_TANGENT)
                return OSD_GLTF_FAIL(r->g, s->accessor.json, "row %u is not finite", row);
            memset(value, 0, c->width * sizeof *value);
        }
        if (c->meaning == OSD_GLTF_UV && !c->is_morph) value[1] = 1 - value[1];
    }
    return true;
}

/* Joints' numbers cannot be blended, so each joint in use gets a channel for its weight. The very first joint
 * gets one even at a weight of 0, so that a skin always has some. */
static bool read_joints(reader *r, const source *s, float **weights_of_joint) {
    for (uint32_t vertex = s->first_vertex; vertex < s->end_vertex; ++vertex) {
        float joints[4], weights[4];
        const uint32_t row = r->rows.items[vertex];
        if (!osd_gltf_accessor_read(&s->weights, row, weights))
            return OSD_GLTF_FAIL(r->g, s->weights.json, "row %u is not finite", row);
        const bool is_finite = osd_gltf_accessor_read(&s->accessor, row, joints);
        for (size_t i = 0; i < 4; ++i) {
            if (weights[i] <= 0 && (i != 0 || vertex != s->first_vertex)) continue;
            if (!is_finite || joints[i] < 0 || joints[i] > UINT16_MAX)
                return OSD_GLTF_FAIL(r->g, s->accessor.json, "row %u has a joint that is out of range", row);
            float **values = &weights_of_joint[(uint32_t)joints[i]];
            if (*values == NULL) {
                osd_gltf_channel like = {.meaning = OSD_GLTF_WEIGHTS, .width = 1};
                snprintf(like.name, sizeof like.name, OSD_GLTF_JOINT_PREFIX "%u", (uint32_t)joints[i]);
                const osd_gltf_channel *channel =
                    osd_gltf_channel_add(r->g, s->accessor.json, like, r->pool, &r->out->channels);
                if (channel == NULL || !osd_gltf_channels_fill(&r->out->channels, r->rows.count, r->pool)) return false;
                *values = channel->values;
            }
            (*values)[vertex] += fmaxf(weights[i], 0);
        }
    }
    return true;
}

static bool read_mesh(reader *r, const osd_json_value *mesh) {
    const osd_json_value *primitives = NULL;
    const osd_gltf_channel positions = {"POSITION", OSD_GLTF_POSITION, .width = 3};
    if (!osd_gltf_array(r->g, mesh, "primitives", &primitives) ||
        osd_gltf_channel_add(r->g, mesh, positions, r->pool, &r->out->channels) == NULL)
        return false;
    for (uint32_t i = 0; i < osd_json_count(primitives); ++i)
        if (osd_gltf_has_triangles(&primitives->items[i]) && !add_primitive(r, &primitives->items[i], i)) return false;
    r->out->vertex_count = r->rows.count;
    if (!osd_gltf_channels_fill(&r->out->channels, r->rows.count, r->pool)) return false;
    float **weights_of_joint = NULL;
    for (uint32_t i = 0; i < r->sources.count; ++i) {
        const source *s = &r->sources.items[i];
        if (s->channel == OSD_NONE && weights_of_joint == NULL &&
            (weights_of_joint = OSD_NEW_ZEROED(&r->scratch, float *, UINT16_MAX + 1)) == NULL)
            return false;
        if (!(s->channel == OSD_NONE ? read_joints(r, s, weights_of_joint) : read_values(r, s))) return false;
    }
    return true;
}

bool osd_gltf_geometry_read(osd_gltf *g, const osd_json_value *mesh, osd_pool *pool, osd_gltf_geometry *out) {
    *out = (osd_gltf_geometry){0};
    reader r = {g, pool, osd_pool_beside(pool), .out = out};
    const bool is_read = read_mesh(&r, mesh);
    osd_pool_free(r.scratch);
    return is_read;
}

/* Offsets and weights follow the scheme, so that a pose of the result is near to the refined pose of the cage. */
bool osd_gltf_geometry_describe(const osd_gltf_geometry *geometry, osd_pool *pool, osd_mesh_desc *out) {
    const osd_gltf_channel *channels = geometry->channels.list.items;
    const uint32_t count = geometry->channels.list.count - 1;
    osd_attribute *attributes = OSD_NEW(pool, osd_attribute, count);
    for (uint32_t i = 0; attributes != NULL && i < count; ++i) {
        const osd_gltf_channel *c = &channels[1 + i];
        const bool at_corners = c->meaning == OSD_GLTF_UV || c->meaning == OSD_GLTF_NORMAL;
        attributes[i] =
            (osd_attribute){c->name,
                            at_corners ? OSD_DOMAIN_CORNER : OSD_DOMAIN_VERTEX,
                            at_corners || osd_gltf_moves(c) ? OSD_INTERPOLATION_DEFAULT : OSD_INTERPOLATION_LINEAR,
                            c->is_morph                 ? OSD_ROLE_DATA
                            : c->meaning == OSD_GLTF_UV ? OSD_ROLE_UV
                            : c->is_srgb                ? OSD_ROLE_COLOUR
                                                        : OSD_ROLE_DATA,
                            c->width,
                            geometry->vertex_count,
                            c->values,
                            at_corners ? geometry->corners.items : NULL};
    }
    const osd_mesh_desc listed = {sizeof listed,
                                  geometry->vertex_count,
                                  geometry->primitives.count,
                                  3,
                                  channels[0].values,
                                  .face_vertices = geometry->corners.items,
                                  .attributes = attributes,
                                  .attribute_count = count};
    osd_attributes all;
    if (attributes == NULL || osd_attributes_gather(&listed, pool, &all, NULL) != OSD_OK) return false;
    *out = listed;
    osd_attributes_spread(all, out);
    return true;
}
