#include "topology/sharpness.h"

/* Chaikin's corner cutting, applied to sharpness (DeRose, Kass and Truong 1998): the half of an edge at a vertex takes
 * 3/4 of the edge's own and 1/4 of the mean of the other semi-sharp edges there, and then decays by 1. */
float osd_chaikin_half(float sharpness, osd_chaikin_tally tally) {
    if (!osd_is_semi_sharp(sharpness)) return sharpness;
    if (tally.count > 1) {
        const float others = ((float)tally.sum - sharpness) / (float)(tally.count - 1);
        sharpness = 0.75f * sharpness + 0.25f * others;
    }
    return sharpness > 1 ? sharpness - 1 : 0;
}

bool osd_split_edge_sharpness(osd_topology *t, const osd_rules *rules, osd_pool *pool) {
    if (rules->creasing != OSD_CREASING_CHAIKIN || t->half_sharpness != NULL) return true;
    osd_chaikin_tally *tallies = OSD_NEW_ZEROED(pool, osd_chaikin_tally, t->vertex_count);
    float *halves = OSD_NEW(pool, float, 2 * (uint64_t)t->edge_count);
    if (tallies == NULL || halves == NULL) return false;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2 && osd_is_semi_sharp(t->edge_sharpness[edge]); ++end) {
            osd_chaikin_tally *tally = &tallies[osd_edge_vertex(t, edge, end)];
            tally->sum += (double)t->edge_sharpness[edge];
            ++tally->count;
        }
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2; ++end)
            halves[2 * (size_t)edge + end] =
                osd_chaikin_half(t->edge_sharpness[edge], tallies[osd_edge_vertex(t, edge, end)]);
    osd_pool_give_back(pool, tallies);
    t->half_sharpness = halves;
    return true;
}

typedef enum vertex_kind { SMOOTH, CREASE, CORNER } vertex_kind;

typedef struct sharp_edges {
    uint32_t count, ends[2]; /* as in osd_sharp_rule */
} sharp_edges;

typedef struct vertex_tally {
    sharp_edges now, next;
    float fading_sum; /* of the values that reach 0 in this step */
    uint32_t fading_count;
    bool on_seam;
} vertex_tally;

static void add_edge(sharp_edges *edges, uint32_t end) {
    if (edges->count < 2) edges->ends[edges->count] = end;
    ++edges->count;
}

/* One sharp edge makes a dart, which follows the smooth rule. */
static vertex_kind kind_of(float vertex_sharpness, const sharp_edges *edges) {
    if (vertex_sharpness > 0 || edges->count > 2) return CORNER;
    return edges->count == 2 ? CREASE : SMOOTH;
}

/* False for a vertex that is simply smooth. Where the decay changes a vertex's kind, it blends the present rule with
 * the next level's, as OpenSubdiv does. The present one's share is the mean of the sharpness values that reach 0. */
static bool choose_rule(uint32_t vertex, float sharpness, vertex_tally tally, osd_sharp_rule *rule) {
    const float next_sharpness = osd_sharpness_decay(sharpness);
    const vertex_kind now = kind_of(sharpness, &tally.now), next = kind_of(next_sharpness, &tally.next);
    if (now == SMOOTH) return false;
    if (sharpness > 0 && next_sharpness <= 0) {
        tally.fading_sum += sharpness;
        ++tally.fading_count;
    }
    OSD_ASSERT(now == next || tally.fading_count != 0); /* only decay changes the kind */
    const float present_share = now == next ? 1 : fminf(1, tally.fading_sum / (float)tally.fading_count);
    *rule = (osd_sharp_rule){.vertex = vertex,
                             .edge_ends = {OSD_NONE, OSD_NONE},
                             .crease_share = present_share,
                             .has_smooth_part = next == SMOOTH && present_share < 1};
    if (now == CREASE || next == CREASE) {
        const sharp_edges *edges = now == CREASE ? &tally.now : &tally.next;
        rule->edge_ends[0] = edges->ends[0];
        rule->edge_ends[1] = edges->ends[1];
        if (now == CORNER) rule->crease_share = 1 - present_share;
    }
    return true;
}

osd_sharp_rule *osd_sharp_rules(const osd_topology *t, bool seams, osd_pool *pool, uint32_t *count) {
    /* Few vertices touch anything sharp, so only those get a tally. */
    uint32_t *tally_numbers = OSD_NEW_NONES(pool, t->vertex_count);
    if (tally_numbers == NULL) return NULL;
    uint32_t tally_count = 0;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex)
        if (t->vertex_sharpness[vertex] > 0) tally_numbers[vertex] = tally_count++;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2 && t->edge_sharpness[edge] > 0; ++end) {
            uint32_t *number = &tally_numbers[osd_edge_vertex(t, edge, end)];
            if (*number == OSD_NONE) *number = tally_count++;
        }
    vertex_tally *tallies = OSD_NEW_ZEROED(pool, vertex_tally, tally_count);
    osd_sharp_rule *rules = OSD_NEW(pool, osd_sharp_rule, tally_count);
    if (tallies == NULL || rules == NULL) return NULL;
    for (uint32_t edge = 0; seams && edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2 && t->edge_sharpness[edge] == OSD_LOCKED; ++end)
            tallies[tally_numbers[osd_edge_vertex(t, edge, end)]].on_seam = true;
    for (uint32_t edge = 0; edge < t->edge_count; ++edge)
        for (uint32_t end = 0; end < 2 && t->edge_sharpness[edge] > 0; ++end) {
            vertex_tally *tally = &tallies[tally_numbers[osd_edge_vertex(t, edge, end)]];
            if (tally->on_seam && t->edge_sharpness[edge] != OSD_LOCKED) continue;
            add_edge(&tally->now, 2 * edge + end);
            if (osd_half_sharpness(t, edge, end) > 0) {
                add_edge(&tally->next, 2 * edge + end);
            } else {
                tally->fading_sum += t->edge_sharpness[edge];
                ++tally->fading_count;
            }
        }
    *count = 0;
    for (uint32_t vertex = 0; vertex < t->vertex_count; ++vertex)
        if (tally_numbers[vertex] != OSD_NONE)
            *count += choose_rule(vertex, t->vertex_sharpness[vertex], tallies[tally_numbers[vertex]], &rules[*count]);
    osd_pool_give_back(pool, tallies);
    osd_pool_give_back(pool, tally_numbers);
    return rules;
}
