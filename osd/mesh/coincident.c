/* Equal positions are merged first. Only a vertex that is then still on an open edge may merge with a near one, so
 * allowing for rounding never harms a closed mesh, however thin its walls. */
#include "mesh/coincident.h"

#include "base/interner.h"

#include <float.h>
#include <stdlib.h>

/* Text with six significant digits can differ by this share of the mesh's size. */
#define ROUNDING_SHARE 1e-5
/* Far from the origin, a float's own rounding is the larger: a few steps of it, as a share of a coordinate. */
#define FLOAT_SHARE (4 * (double)FLT_EPSILON)
/* Neither may pass this share of the longest edge at a vertex, which keeps fine detail in a large scene apart. */
#define EDGE_SHARE 0.01

/* A vertex is compared with at most this many others, so that no input takes quadratic time. */
enum { MOST_COMPARISONS = 256 };

typedef struct place {
    /* Each edge that leaves adds a hash of its far end, and each that arrives subtracts one. They cancel if every edge
     * here has an opposite, so a place where this is not 0 is on an open edge. */
    uint64_t balance;
    float longest_edge;
    uint32_t vertex; /* the first that lies here */
} place;

typedef struct candidate {
    double depth; /* along the direction of the sweep */
    float reach;
    uint32_t place;
} candidate;

typedef struct search {
    const osd_mesh_desc *mesh;
    const uint32_t *groups;
    osd_pool scratch;
    uint32_t *of_vertex;
    OSD_LIST(place) places;
} search;

static uint32_t group_of(const search *s, uint32_t vertex) { return s->groups != NULL ? s->groups[vertex] : 0; }

static const float *position_of(const search *s, uint32_t at) {
    return s->mesh->positions + 3 * (size_t)s->places.items[at].vertex;
}

static double distance_between(const search *s, uint32_t a, uint32_t b) {
    const float *p = position_of(s, a), *q = position_of(s, b);
    double sum = 0;
    for (uint32_t c = 0; c < 3; ++c) sum += ((double)p[c] - (double)q[c]) * ((double)p[c] - (double)q[c]);
    return sqrt(sum);
}

static bool merge_equal(search *s) {
    osd_interner seen = {0};
    osd_index_list place_of_key = {0};
    for (uint32_t vertex = 0; vertex < s->mesh->vertex_count; ++vertex) {
        if (!osd_pass_goes_on(&s->scratch, vertex)) return false;
        const float *p = s->mesh->positions + 3 * (size_t)vertex;
        const struct {
            float position[3];
            uint32_t group;
        } key = {{p[0] + 0.0f, p[1] + 0.0f, p[2] + 0.0f}, group_of(s, vertex)}; /* -0 + 0 is 0 */
        uint32_t at = s->places.count;
        if (key.group != OSD_NONE) {
            const uint32_t number = osd_intern(&seen, &s->scratch, &key, sizeof key);
            if (number < place_of_key.count)
                at = place_of_key.items[number];
            else if (number == OSD_NONE || !OSD_PUSH(&s->scratch, place_of_key, at))
                return false;
        }
        if (at == s->places.count && !OSD_PUSH(&s->scratch, s->places, (place){.vertex = vertex})) return false;
        s->of_vertex[vertex] = at;
    }
    return s->places.items != NULL; /* a checked mesh has a vertex */
}

/* Two rounds of multiplying by 2^64 over the golden ratio. The shift between them keeps sums from cancelling. */
static uint64_t scramble(uint32_t number) {
    const uint64_t once = (number + 1ull) * 0x9E3779B97F4A7C15u;
    return (once ^ once >> 29) * 0x9E3779B97F4A7C15u;
}

static bool measure_edges(search *s) {
    const uint32_t *corners = s->mesh->face_vertices;
    for (uint32_t face = 0; face < s->mesh->face_count; ++face) {
        if (!osd_pass_goes_on(&s->scratch, face)) return false;
        const uint32_t size = osd_desc_face_size(s->mesh, face);
        for (uint32_t i = 0, from = s->of_vertex[corners[size - 1]]; i < size; ++i) {
            const uint32_t to = s->of_vertex[corners[i]];
            place *start = &s->places.items[from], *end = &s->places.items[to];
            const float length = (float)fmin(distance_between(s, from, to), FLT_MAX);
            start->balance += scramble(to), end->balance -= scramble(from);
            start->longest_edge = fmaxf(start->longest_edge, length);
            end->longest_edge = fmaxf(end->longest_edge, length);
            from = to;
        }
        corners += size;
    }
    return true;
}

static double rounding_of(const search *s) {
    double rounding = 0;
    for (uint32_t c = 0; c < 3; ++c) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t at = 0; at < s->places.count; ++at) {
            const double value = (double)position_of(s, at)[c];
            low = value < low ? value : low, high = value > high ? value : high;
        }
        rounding = fmax(rounding, fmax(ROUNDING_SHARE * (high - low), FLOAT_SHARE * fmax(-low, high)));
    }
    return sqrt(3) * rounding; /* in all three coordinates at once */
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* Sweeps along a direction that no modeller would line vertices up across. It is just under unit length, so two points
 * differ in depth by no more than their distance. */
static bool unite_near(search *s, uint32_t *parents) {
    OSD_LIST(candidate) open = {0};
    const double rounding = rounding_of(s);
    for (uint32_t at = 0; at < s->places.count; ++at) {
        const place *here = &s->places.items[at];
        parents[at] = at;
        if (here->balance == 0 || group_of(s, here->vertex) == OSD_NONE) continue;
        const float *p = position_of(s, at);
        const candidate c = {0.4313717 * (double)p[0] + 0.5698403 * (double)p[1] + 0.6994283 * (double)p[2],
                             (float)fmin(rounding, EDGE_SHARE * (double)here->longest_edge), at};
        if (!OSD_PUSH(&s->scratch, open, c)) return false;
    }
    if (open.count != 0) qsort(open.items, open.count, sizeof *open.items, compare_candidates);
    for (uint32_t i = 0; i < open.count; ++i) {
        if (!osd_pass_goes_on(&s->scratch, i)) return false;
        const candidate *a = &open.items[i], *end = open.items + osd_min(open.count, i + MOST_COMPARISONS);
        for (const candidate *b = a + 1; b < end && b->depth - a->depth <= (double)a->reach; ++b)
            if (distance_between(s, a->place, b->place) <= (double)fminf(a->reach, b->reach) &&
                group_of(s, s->places.items[a->place].vertex) == group_of(s, s->places.items[b->place].vertex))
                osd_set_unite(parents, a->place, b->place);
    }
    return true;
}

static bool find(search *s, uint32_t *count) {
    if (!merge_equal(s) || !measure_edges(s)) return false;
    uint32_t *numbers = OSD_NEW(&s->scratch, uint32_t, s->places.count);
    if (numbers == NULL || !unite_near(s, numbers)) return false;
    /* Parents turn into numbers in place, since a parent comes before its children. */
    for (uint32_t at = 0; at < s->places.count; ++at)
        numbers[at] = numbers[at] == at ? (*count)++ : numbers[numbers[at]];
    for (uint32_t vertex = 0; vertex < s->mesh->vertex_count; ++vertex)
        s->of_vertex[vertex] = numbers[s->of_vertex[vertex]];
    return true;
}

bool osd_places_find(const osd_mesh_desc *mesh, const uint32_t *groups, osd_pool *pool, osd_places *out) {
    *out = (osd_places){OSD_NEW(pool, uint32_t, mesh->vertex_count), 0};
    search s = {mesh, groups, osd_pool_beside(pool), .of_vertex = out->of_vertex};
    const bool found = s.of_vertex != NULL && find(&s, &out->count);
    osd_pool_free(s.scratch);
    return found;
}
