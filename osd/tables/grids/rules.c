/* The rule that each star follows at each level. A vertex that is smooth at level k stays so. The others' rules come
 * from the level's own sharpness as it decays, since the topology round a vertex is the same at every level. */
#include "tables/grids/build.h"

#include "topology/sharpness.h"

/* The sharp edges and vertices alone, which are all that osd_sharp_rules reads. Each edge is the first of a quad of its
 * own, whose other two corners are never read. */
typedef struct creases {
    osd_topology topology;
    uint32_t *stars;  /* of each vertex */
    uint32_t *spokes; /* of each end of each edge */
} creases;

static uint32_t take_vertex(creases *c, const osd_topology *level, uint32_t *numbers, uint32_t star) {
    if (numbers[star] == OSD_NONE) {
        numbers[star] = c->topology.vertex_count++;
        c->stars[numbers[star]] = star, c->topology.vertex_sharpness[numbers[star]] = level->vertex_sharpness[star];
    }
    return numbers[star];
}

static bool find_creases(const osd_grid_builder *b, creases *c) {
    const osd_topology *t = b->shape;
    uint64_t count = 0;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) count += t->edge_sharpness[edge] > 0;
    uint32_t *numbers = OSD_NEW_NONES(b->scratch, t->vertex_count);
    osd_topology *out = &c->topology;
    *c = (creases){{.face_size = 4,
                    .corner_vertices = OSD_NEW(b->scratch, uint32_t, 4 * count),
                    .edge_corners = OSD_NEW(b->scratch, uint32_t, 2 * count),
                    .edge_sharpness = OSD_NEW(b->scratch, float, count),
                    .vertex_sharpness = OSD_NEW(b->scratch, float, t->vertex_count)},
                   OSD_NEW(b->scratch, uint32_t, t->vertex_count),
                   OSD_NEW(b->scratch, uint32_t, 2 * count)};
    if (numbers == NULL || out->corner_vertices == NULL || out->edge_corners == NULL || out->edge_sharpness == NULL ||
        out->vertex_sharpness == NULL || c->stars == NULL || c->spokes == NULL)
        return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge) {
        if (t->edge_sharpness[edge] <= 0) continue;
        const uint32_t start = t->edge_corners[2 * (size_t)edge], end = osd_corner_next(t, start);
        const size_t i = out->edge_count++;
        out->edge_sharpness[i] = t->edge_sharpness[edge], out->edge_corners[2 * i] = (uint32_t)(4 * i);
        out->corner_vertices[4 * i] = take_vertex(c, t, numbers, t->corner_vertices[start]);
        out->corner_vertices[4 * i + 1] = take_vertex(c, t, numbers, t->corner_vertices[end]);
        c->spokes[2 * i] = b->spokes[start], c->spokes[2 * i + 1] = osd_spoke_after(b, end);
    }
    for (uint32_t star = 0; star < t->vertex_count; ++star)
        if (t->vertex_sharpness[star] > 0) take_vertex(c, t, numbers, star);
    return true;
}

/* For the limit, all that is left is infinite. Gives whether anything changed. */
static bool decay(float *sharpness, uint32_t count, bool for_limit) {
    bool changed = false;
    for (uint32_t i = 0; i < count; ++i) {
        if (!osd_is_semi_sharp(sharpness[i])) continue;
        sharpness[i] = osd_sharpness_decay(sharpness[i]), changed = true;
        if (for_limit && sharpness[i] > 0) sharpness[i] = OSD_SHARP;
    }
    return changed;
}

static osd_star_rule rule_of(const creases *c, const osd_sharp_rule *sharp, uint32_t first_spoke, bool for_limit) {
    osd_star_rule rule = {.smooth = sharp->has_smooth_part ? 1 - sharp->crease_share : 0};
    if (sharp->edge_ends[0] == OSD_NONE) return rule;
    rule.crease = sharp->crease_share * (for_limit ? OSD_CREASE_LIMIT_WEIGHT : OSD_CREASE_WEIGHT);
    for (uint32_t i = 0; i < 2; ++i) rule.spokes[i] = (uint8_t)(c->spokes[sharp->edge_ends[i]] - first_spoke);
    return rule;
}

bool osd_star_rules_build(const osd_grid_builder *b, osd_star *stars) {
    const uint32_t depth = b->grids->depth, level_count = depth + b->grids->limit;
    creases c;
    osd_topology *t = &c.topology;
    uint32_t count = 0;
    const osd_sharp_rule *sharp = find_creases(b, &c) ? osd_sharp_rules(t, b->rules.seams, b->scratch, &count) : NULL;
    if (sharp == NULL || (uint64_t)count * level_count > OSD_MAX_ELEMENTS) return false;
    b->grids->rule_count = count * level_count;
    osd_star_rule *rules = OSD_NEW(b->pool, osd_star_rule, b->grids->rule_count);
    if ((b->grids->rules = rules) == NULL) return false;
    for (uint32_t i = 0; i < count; ++i) stars[c.stars[sharp[i].vertex]].first_rule = i * level_count;
    for (uint32_t i = 0; i < b->grids->rule_count; ++i) rules[i] = (osd_star_rule){.smooth = 1};
    for (uint32_t level = 0;; ++level) {
        for (uint32_t i = 0; i < count; ++i) {
            const osd_star *star = &stars[c.stars[sharp[i].vertex]];
            rules[star->first_rule + level] = rule_of(&c, &sharp[i], star->first_spoke, level == depth);
        }
        if (count == 0 || level + 1 == level_count) return true;
        const bool edges_changed = decay(t->edge_sharpness, t->edge_count, level + 1 == depth);
        if (!decay(t->vertex_sharpness, t->vertex_count, level + 1 == depth) && !edges_changed) continue;
        osd_pool_give_back(b->scratch, sharp);
        if ((sharp = osd_sharp_rules(t, b->rules.seams, b->scratch, &count)) == NULL) return false;
    }
}
