/* Reading a rig's animations, and posing it by them, as section 3.11 and appendix C of the glTF 2.0 specification say.
 */
#include "io/scene/data.h"
#include "io/scene/rig.h"
#include "tables/tables.h"

#include <math.h>

/* ---- Reading ---- */

typedef struct reader {
    osd_gltf *g;
    osd_rig *rig;
    const float **accessors; /* the numbers of each that has been read; channels often share them */
} reader;

static bool read_numbers(const reader *r, const osd_json_value *sampler, const char *key, osd_gltf_accessor *a,
                         const float **out) {
    const osd_json_value *json = NULL;
    if (!osd_gltf_needed(r->g, sampler, key, OSD_GLTF_ACCESSORS, &json) || !osd_gltf_accessor_check(r->g, json, a))
        return false;
    const float **kept = &r->accessors[osd_gltf_index(r->g, OSD_GLTF_ACCESSORS, json)];
    if (*kept == NULL) {
        if (a->width == 0 || a->rows.count == 0 ||
            (a->rows.data == NULL && a->rows.count > r->g->text.end - r->g->root.text.begin))
            return OSD_GLTF_FAIL(r->g, json, "it is empty, or holds matrices, though it gives an animation's keys");
        float *numbers = OSD_NEW(&r->rig->pool, float, (uint64_t)a->rows.count * a->width);
        for (uint32_t row = 0; numbers != NULL && row < a->rows.count; ++row)
            if (!osd_gltf_accessor_read(a, row, numbers + (size_t)row * a->width))
                return OSD_GLTF_FAIL(r->g, json, "row %u is not finite", row);
        *kept = numbers;
    }
    return (*out = *kept) != NULL;
}

static bool read_sampler(const reader *r, const osd_json_value *sampler, osd_rig_channel *c) {
    const osd_word curve = osd_json_word(osd_json_member(sampler, "interpolation"));
    osd_gltf_accessor times, values;
    c->curve = osd_word_is(curve, "STEP")          ? OSD_RIG_STEP
               : osd_word_is(curve, "CUBICSPLINE") ? OSD_RIG_CUBIC
                                                   : OSD_RIG_LINEAR;
    if (!read_numbers(r, sampler, "input", &times, &c->times) ||
        !read_numbers(r, sampler, "output", &values, &c->values))
        return false;
    c->key_count = times.rows.count;
    if (times.width == 1 && (uint64_t)values.rows.count * values.width ==
                                (uint64_t)c->key_count * c->width * (c->curve == OSD_RIG_CUBIC ? 3 : 1))
        return true;
    return OSD_GLTF_FAIL(r->g, sampler, "its output does not have %u numbers for each time of its input", c->width);
}

/* One that moves no vertex, such as a material's, is passed over. */
static bool read_channel(const reader *r, const osd_json_value *json, const osd_json_value *samplers,
                         osd_rig_animation *out) {
    const osd_json_value *target = osd_json_member(json, "target"), *node = NULL;
    const osd_word path = osd_json_word(osd_json_member(target, "path"));
    uint64_t sampler = UINT64_MAX;
    if (!osd_gltf_item(r->g, osd_json_member(target, "node"), OSD_GLTF_NODES, &node) ||
        !osd_gltf_whole(r->g, json, "sampler", &sampler))
        return false;
    if (sampler >= osd_json_count(samplers))
        return OSD_GLTF_FAIL(r->g, json, "its sampler is not one of the animation's");
    if (node == NULL) return true;
    const osd_rig_node *moved = &r->rig->nodes[osd_gltf_index(r->g, OSD_GLTF_NODES, node)];
    const struct {
        const char *path;
        size_t offset;
        uint32_t width;
    } parts[] = {{"translation", offsetof(osd_gltf_pose, translation), 3},
                 {"rotation", offsetof(osd_gltf_pose, rotation), 4},
                 {"scale", offsetof(osd_gltf_pose, scale), 3},
                 {"weights", sizeof(osd_gltf_pose), moved->target_count}};
    for (size_t i = 0; i < OSD_COUNT_OF(parts); ++i) {
        if (!osd_word_is(path, parts[i].path) || parts[i].width == 0) continue;
        osd_rig_channel c = {moved->state + (uint32_t)(parts[i].offset / sizeof(float)), parts[i].width,
                             .is_rotation = osd_word_is(path, "rotation")};
        if (!read_sampler(r, &samplers->items[sampler], &c) || !OSD_PUSH(&r->rig->pool, out->channels, c)) return false;
        out->seconds = fmaxf(out->seconds, c.times[c.key_count - 1]);
    }
    return true;
}

bool osd_rig_read_animations(osd_gltf *g, osd_rig *rig) {
    const reader r = {g, rig, OSD_NEW_ZEROED(g->pool, const float *, g->lists[OSD_GLTF_ACCESSORS].count)};
    if (r.accessors == NULL) return false;
    OSD_JSON_EACH (json, &g->lists[OSD_GLTF_ANIMATIONS]) {
        osd_rig_animation animation = {.name = osd_json_text(osd_json_member(json, "name"), &rig->pool)};
        const osd_json_value *channels = NULL, *samplers = NULL;
        if (animation.name == NULL || !osd_gltf_array(g, json, "channels", &channels) ||
            !osd_gltf_array(g, json, "samplers", &samplers))
            return false;
        OSD_JSON_EACH (channel, channels)
            if (!read_channel(&r, channel, samplers, &animation)) return false;
        if (!OSD_PUSH(&rig->pool, rig->animations, animation)) return false;
    }
    return true;
}

uint32_t osd_rig_animation_count(const osd_rig *rig) { return rig != NULL ? rig->animations.count : 0; }

static osd_status check_index(const osd_rig *rig, uint32_t index, osd_error *error) {
    OSD_REQUIRE(rig, error);
    if (index < rig->animations.count) return OSD_OK;
    return OSD_FAIL(error, OSD_ERROR_INPUT, "animation %u is asked for, but there are %u", index,
                    rig->animations.count);
}

osd_status osd_rig_describe_animation(const osd_rig *rig, uint32_t index, osd_animation_info *out, osd_error *error) {
    OSD_TRY(check_index(rig, index, error));
    const osd_animation_info info = {.seconds = rig->animations.items[index].seconds,
                                     .name = rig->animations.items[index].name};
    return OSD_STRUCT_WRITE(osd_animation_info, name, &info, out, error);
}

/* ---- Posing ---- */

/* The weights of two keys, a share `t` of the way between them. Quaternions go the shorter way round the sphere. */
static void weigh_keys(const osd_rig_channel *c, const float *from, const float *to, double t, double out[2]) {
    double cosine = 0;
    for (size_t i = 0; c->is_rotation && i < 4; ++i) cosine += (double)from[i] * (double)to[i];
    const double angle = acos(fmin(fabs(cosine), 1));
    const bool turns = c->is_rotation && angle > 1e-4; /* below that, the arc is its chord */
    out[0] = turns ? sin((1 - t) * angle) / sin(angle) : 1 - t;
    out[1] = (cosine < 0 ? -1 : 1) * (turns ? sin(t * angle) / sin(angle) : t);
}

static void sample(const osd_rig_channel *c, double seconds, float *out) {
    uint32_t key = 0; /* the last that is not later, or else the first; by bisection */
    for (uint32_t end = c->key_count; key + 1 < end;) {
        const uint32_t middle = key + (end - key) / 2;
        *((double)c->times[middle] <= seconds ? &key : &end) = middle;
    }
    const bool is_cubic = c->curve == OSD_RIG_CUBIC;
    const size_t width = c->width, stride = is_cubic ? 3 * width : width;
    const float *from = c->values + key * stride + (is_cubic ? width : 0);
    if (c->curve == OSD_RIG_STEP || key + 1 == c->key_count || seconds <= (double)c->times[key]) {
        memcpy(out, from, width * sizeof *out);
        return;
    }
    const float *to = from + stride;
    const double span = (double)c->times[key + 1] - (double)c->times[key], t = (seconds - (double)c->times[key]) / span;
    /* Hermite's basis: of the two values, and of the tangents out of the first and into the second. */
    double weights[4] = {(1 + 2 * t) * (1 - t) * (1 - t), t * t * (3 - 2 * t), span * t * (1 - t) * (1 - t),
                         span * t * t * (t - 1)};
    if (!is_cubic) weigh_keys(c, from, to, t, weights);
    for (size_t i = 0; i < width; ++i)
        out[i] = (float)(weights[0] * (double)from[i] + weights[1] * (double)to[i] +
                         (is_cubic ? weights[2] * (double)from[width + i] + weights[3] * (double)(to - width)[i] : 0));
}

void osd_rig_place(osd_rig *rig) {
    for (uint32_t i = 0; i < rig->order.count; ++i) {
        osd_rig_node *node = &rig->nodes[rig->order.items[i]];
        osd_gltf_pose pose;
        memcpy(&pose, rig->state + node->state, sizeof pose);
        node->world = node->fixed != NULL ? *node->fixed : osd_gltf_matrix_of(&pose);
        if (node->parent != OSD_NONE)
            node->world = osd_gltf_matrix_product(&rig->nodes[node->parent].world, &node->world);
    }
    for (uint32_t i = 0; i < rig->joints.count; ++i) {
        osd_rig_joint *joint = &rig->joints.items[i];
        joint->world = osd_gltf_matrix_product(&rig->nodes[joint->node].world, &joint->inverse_bind);
    }
    for (uint32_t i = 0; i < rig->instances.count; ++i) {
        osd_rig_instance *at = &rig->instances.items[i];
        at->world = at->node != OSD_NONE ? osd_gltf_matrix_product(&rig->nodes[at->node].world, &at->own) : at->own;
    }
}

/* Adds `weight` times the matrix's image of a point; of a direction, if its fourth number is 0. */
static void add_image(const osd_gltf_matrix *m, const double point[4], double weight, double sum[3]) {
    for (size_t row = 0; row < 3; ++row)
        for (size_t column = 0; column < 4; ++column) sum[row] += weight * m->columns[column][row] * point[column];
}

/* A skin's joints take the place of its node's transform. Their weights are scaled to add up to 1. */
static void pose_vertex(const osd_rig *rig, const osd_rig_vertex *v, const float rest[3], float out[3]) {
    const osd_rig_instance *instance = &rig->instances.items[v->instance];
    double own[4] = {v->own[0], v->own[1], v->own[2], 1}, edit[4] = {0}, sum[3] = {0}, total = 0;
    for (size_t i = 0; i < 3; ++i) edit[i] = (double)rest[i] - (double)v->rest[i];
    add_image(&instance->undo, edit, 1, own);
    for (uint32_t at = v->first_morph; at < v->first_joint; ++at)
        for (size_t i = 0; i < 3; ++i)
            own[i] += (double)rig->state[rig->terms.items[at].index] * (double)rig->terms.items[at].values[i];
    for (uint32_t at = v->first_joint; at < v[1].first_morph; ++at) {
        const osd_rig_term *term = &rig->terms.items[at];
        add_image(&rig->joints.items[term->index].world, own, (double)term->values[0], sum);
        total += (double)term->values[0];
    }
    if (total == 0) add_image(&instance->world, own, total = 1, sum);
    for (size_t i = 0; i < 3; ++i) out[i] = (float)(sum[i] / total);
}

osd_status osd_rig_pose(osd_rig *rig, uint32_t animation, double seconds, const float *rest, float *out,
                        size_t capacity, osd_error *error) {
    OSD_TRY(check_index(rig, animation, error));
    OSD_REQUIRE(rest, error);
    OSD_TRY(osd_capacity_check(out, capacity, 3 * (uint64_t)rig->vertex_count, error));
    if (!(fabs(seconds) >= 0)) return OSD_FAIL(error, OSD_ERROR_INPUT, "the time is not a number");
    const osd_rig_animation *a = &rig->animations.items[animation];
    for (uint32_t i = 0; i < rig->rest_state.count; ++i) rig->state[i] = rig->rest_state.items[i];
    for (uint32_t i = 0; i < a->channels.count; ++i)
        sample(&a->channels.items[i], seconds, rig->state + a->channels.items[i].state);
    osd_rig_place(rig);
    for (size_t i = 0; i < rig->vertex_count; ++i) {
        pose_vertex(rig, &rig->vertices[i], rest + 3 * i, out + 3 * i);
        if (!isfinite(out[3 * i]) || !isfinite(out[3 * i + 1]) || !isfinite(out[3 * i + 2]))
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the animation moves a vertex too far for a float");
    }
    return OSD_OK;
}
