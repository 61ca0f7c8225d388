/* The steps that cast rays at a scan from the surface, fill the maps, pad them, and displace by them. */
#ifndef OSD_BAKE_TEXEL_STEPS_H
#define OSD_BAKE_TEXEL_STEPS_H

#include "bake/chart_steps.h"
#include "bake/colours.h"
#include "fit/tree.h"

#include <osd/bake.h>

typedef struct osd_texel_frame { /* the surface at a texel */
    osd_vec point, du, dv;
    float uv_du[2], uv_dv[2]; /* the derivatives of the texture coordinates (U, V) along the face's u and v */
} osd_texel_frame;

typedef struct osd_ray {
    osd_vec origin, direction; /* which is zero for no ray */
} osd_ray;

typedef struct osd_hit {
    osd_vec normal; /* either way round; zero for a miss */
    float distance; /* along the ray, and negative behind its origin */
    uint32_t colour;
} osd_hit;

/* A triangle of the mesh that an engine will draw, with the frames at its corners. */
typedef struct osd_drawn_triangle {
    osd_vec normals[3], tangents[3];
    float uvs[3][2];
    float sign; /* -1 where the UVs are mirrored */
} osd_drawn_triangle;

/* A missed texel is under a face, but its ray met nothing. An uncovered one is under no face. */
typedef enum osd_texel_state { OSD_FILLED, OSD_MISSED, OSD_UNCOVERED } osd_texel_state;

/* Each array has an item for each texel, row by row from the top. */
typedef struct osd_maps {
    uint32_t width, height;
    osd_hit *texels;               /* with normals in tangent space */
    uint8_t *states, *next_states; /* osd_texel_state; a round of padding reads the first and writes the second */
    uint8_t *pixels, *colours;     /* RGBA; the first is of normals */
    float *displacements;
    uint32_t background; /* the colour of texels that are never filled */
    float green;         /* 1, or -1 to reverse y */
} osd_maps;

/* A batch of texels. Each array but `drawn`, `points` and `colours` has an item for each. */
typedef struct osd_casting {
    const uint32_t *owners; /* NULL: all are covered */
    osd_texel_frame *frames;
    osd_ray *rays;
    osd_hit *hits;
    uint8_t *states;
    float reach; /* the greatest distance of a hit */
    /* For a tangent level: the drawn triangles, or NULL, and their chart's owners and locations. */
    const osd_drawn_triangle *drawn;
    const uint32_t *drawn_owners;
    const osd_location *drawn_locations;
    /* For a scan without faces. */
    const osd_vec *points, *colours; /* which may be NULL */
    osd_vec *queries;                /* where on each ray to look for the nearest points */
    uint32_t *found;                 /* one index of `points` each, and OSD_NEIGHBOURS in the last round */
} osd_casting;

/* The ray runs along the limit normal. An uncovered texel gets an infinite query, which a search skips. */
OSD_RULE void osd_make_texel_ray(const osd_casting *c, uint32_t i) {
    const osd_texel_frame *s = &c->frames[i];
    const bool covered = c->owners == NULL || c->owners[i] != OSD_NONE;
    c->rays[i].origin = s->point;
    c->rays[i].direction = osd_times(covered, osd_unit(osd_cross(osd_unit(s->du), osd_unit(s->dv))));
    if (c->queries != NULL) c->queries[i] = covered ? s->point : osd_vec_of(INFINITY, 0, 0);
}

/* Moves a query to the projection on its ray of the point that it found, and so towards where the ray meets the
 * scan. */
OSD_RULE void osd_approach(const osd_casting *c, uint32_t i) {
    const osd_ray ray = c->rays[i];
    if (c->found[i] == OSD_NONE) return;
    c->queries[i] = osd_plus_times(ray.origin, osd_dot(osd_minus(c->points[c->found[i]], ray.origin), ray.direction),
                                   ray.direction);
}

/* Blends the neighbours' colours by Shepard's method, with weights of (1.01 - r^2)^3 / r^2 for r as below. So each
 * point keeps its own colour, where the plane's weights alone would blur them. */
OSD_RULE uint32_t osd_colour_of_points(const osd_casting *c, const uint32_t *found, uint32_t count, osd_vec at,
                                       float radius) {
    osd_vec sum = {0, 0, 0};
    float total = 0;
    for (uint32_t k = 0; k < count; ++k) {
        const osd_vec offset = osd_times(1 / radius, osd_minus(c->points[found[k]], at));
        const float square = osd_dot(offset, offset), left = 1.01f - square,
                    weight = left * left * left / (square + 0.01f);
        sum = osd_plus_times(sum, weight, c->colours[found[k]]), total += weight;
    }
    return osd_colour_pack(osd_times(1 / total, sum));
}

/* Intersects the ray with the weighted least-squares plane of the query's neighbours. The weight is (1.01 - r^2)^3,
 * with r = 1 at the furthest: it fades almost to 0 there, so the maps stay smooth as neighbours come and go, and the
 * sum is positive even if all are equally far. */
OSD_RULE void osd_hit_points(const osd_casting *c, uint32_t i) {
    const uint32_t *found = c->found + (size_t)i * OSD_NEIGHBOURS;
    const osd_ray ray = c->rays[i];
    uint32_t count = 0;
    while (count < OSD_NEIGHBOURS && found[count] != OSD_NONE) ++count;
    c->hits[i].normal = osd_vec_of(0, 0, 0), c->hits[i].distance = 0, c->hits[i].colour = 0;
    if (count < 3) return;
    const float radius = osd_length(osd_minus(c->points[found[count - 1]], c->queries[i])) + 1e-30f;
    osd_vec sum = {0, 0, 0};
    osd_symmetric covariance = {{0, 0, 0}, {0, 0, 0}};
    float total = 0;
    for (uint32_t k = 0; k < count; ++k) {
        const osd_vec offset = osd_times(1 / radius, osd_minus(c->points[found[k]], c->queries[i]));
        const float left = 1.01f - osd_dot(offset, offset), weight = left * left * left;
        sum = osd_plus_times(sum, weight, offset), total += weight;
        covariance = osd_symmetric_plus(covariance, osd_symmetric_times(weight, osd_outer(offset)));
    }
    const osd_vec normal =
        osd_plane_normal(osd_symmetric_plus(covariance, osd_symmetric_times(-1 / total, osd_outer(sum))));
    const osd_vec centre = osd_plus_times(osd_minus(c->queries[i], ray.origin), radius / total, sum);
    const float slope = osd_dot(normal, ray.direction), distance = osd_dot(normal, centre) / slope;
    const float aside = osd_length(osd_plus_times(centre, -distance, ray.direction));
    /* It misses if it is over 84 degrees from the plane's normal, or lands far from the neighbours' centroid, as it
     * does beyond the scan's edge or in a hole. */
    if (fabsf(slope) > 0.1f && fabsf(distance) <= c->reach && aside < 0.7f * radius)
        c->hits[i].normal = normal, c->hits[i].distance = distance;
    if (c->colours != NULL) c->hits[i].colour = osd_colour_of_points(c, found, count, c->queries[i], radius);
}

/* Takes a normal into the limit surface's frame, whose z is given. By the chain rule, the tangent dS/dU is (Vv Su
 * - Vu Sv) / (Uu Vv - Vu Uv), and only the sign of that determinant matters. It is negative where the UVs are
 * mirrored, and then y is reversed too, so that it still points where V grows. */
OSD_RULE osd_vec osd_in_limit_frame(const osd_texel_frame *s, osd_vec z, osd_vec n) {
    const float mirror = s->uv_du[0] * s->uv_dv[1] < s->uv_du[1] * s->uv_dv[0] ? -1.0f : 1.0f;
    const osd_vec x =
        osd_unit(osd_minus(osd_times(mirror * s->uv_dv[1], s->du), osd_times(mirror * s->uv_du[1], s->dv)));
    return osd_vec_of(osd_dot(n, x), mirror * osd_dot(n, osd_cross(z, x)), osd_dot(n, z));
}

OSD_RULE osd_vec osd_blend_corners(const osd_vec corners[3], osd_location at) {
    return osd_plus_times(osd_plus_times(osd_times(1 - at.u - at.v, corners[0]), at.u, corners[1]), at.v, corners[2]);
}

/* A MikkTSpace shader turns a texel (x, y, z) into x T + y B + z N, where T and N are interpolated and not normalised,
 * and B is sign N x T. This solves for the texel by Cramer's rule. The determinant is sign |B|^2, so only the sign is
 * left after scaling to unit length. It gives zero where there is no frame. */
OSD_RULE osd_vec osd_in_drawn_frame(const osd_drawn_triangle *triangle, osd_location at, osd_vec n) {
    const osd_vec z = osd_blend_corners(triangle->normals, at), x = osd_blend_corners(triangle->tangents, at);
    const osd_vec y = osd_cross(z, x);
    return osd_unit(
        osd_vec_of(osd_dot(n, osd_cross(y, z)), triangle->sign * osd_dot(n, y), osd_dot(n, osd_cross(x, y))));
}

/* Turns a hit's normal to the ray's side, and takes it into tangent space. Where smooth UVs leave a texel outside the
 * drawn mesh, the limit surface's frame serves as padding. */
OSD_RULE void osd_record_hit(const osd_casting *c, uint32_t i) {
    const osd_vec z = c->rays[i].direction,
                  n = osd_times(osd_dot(c->hits[i].normal, z) < 0 ? -1.0f : 1.0f, c->hits[i].normal);
    const bool hit = osd_dot(n, n) != 0;
    osd_vec local = {0, 0, hit ? 0.0f : 1.0f};
    if (hit && c->drawn != NULL && c->drawn_owners[i] != OSD_NONE)
        local = osd_in_drawn_frame(&c->drawn[c->drawn_locations[i].face], c->drawn_locations[i], n);
    c->hits[i].normal = osd_dot(local, local) != 0 ? local : osd_in_limit_frame(&c->frames[i], z, n);
    c->states[i] = (uint8_t)(hit ? OSD_FILLED : c->owners[i] != OSD_NONE ? OSD_MISSED : OSD_UNCOVERED);
}

/* One round of dilation: an empty texel takes the mean of its filled neighbours, with those across a side counting
 * four times as much as those across a corner. Only filled texels are read and only others written, so it works in
 * place. */
OSD_RULE void osd_pad(const osd_maps *m, uint32_t i) {
    m->next_states[i] = m->states[i];
    if (m->states[i] == OSD_FILLED) return;
    const uint32_t x = i % m->width, y = i / m->width;
    osd_hit sum = {{0, 0, 0}, 0, 0};
    osd_vec colour = {0, 0, 0};
    float total = 0;
    for (uint32_t row = y - (y != 0); row <= osd_min(y + 1, m->height - 1); ++row)
        for (uint32_t column = x - (x != 0); column <= osd_min(x + 1, m->width - 1); ++column) {
            const uint32_t other = row * m->width + column;
            if (m->states[other] != OSD_FILLED) continue;
            const float weight = row == y || column == x ? 4.0f : 1.0f;
            sum.normal = osd_plus_times(sum.normal, weight, m->texels[other].normal);
            colour = osd_plus_times(colour, weight, osd_colour_unpack(m->texels[other].colour));
            sum.distance += weight * m->texels[other].distance, total += weight;
        }
    if (total == 0) return;
    m->texels[i].normal = osd_unit(sum.normal), m->texels[i].distance = sum.distance / total;
    m->texels[i].colour = osd_colour_pack(osd_times(1 / total, colour));
    m->next_states[i] = OSD_FILLED;
}

/* A channel's byte is 127.5 (x + 1), rounded to nearest. */
OSD_RULE void osd_pack_texel(const osd_maps *m, uint32_t i) {
    const osd_hit t = m->texels[i];
    const float channels[4] = {t.normal.x, m->green * t.normal.y, t.normal.z, 1};
    for (uint32_t c = 0; c < 4; ++c)
        m->pixels[4 * (size_t)i + c] = (uint8_t)osd_clamp(127.5f * channels[c] + 128, 0, 255);
    const uint32_t colour = (m->states[i] == OSD_FILLED ? t.colour : m->background) | 0xFF000000;
    for (uint32_t c = 0; c < 4; ++c) m->colours[4 * (size_t)i + c] = (uint8_t)(colour >> 8 * c);
    m->displacements[i] = t.distance;
}

/* A wedge is a vertex with one of its pairs of UV and normal: a seam or a crease has several. Wedge i is vertex i's
 * first, and `next` chains the others, up to OSD_NONE. A vertex that no face uses has the uv OSD_NONE. */
typedef struct osd_uv_wedge {
    uint32_t uv, normal, next;
} osd_uv_wedge;

typedef struct osd_height_tile {
    osd_height_map map;
    float origin[2]; /* its corner, in UVs */
} osd_height_tile;

typedef struct osd_displacing {
    const osd_height_tile *tiles;
    const uint32_t *uv_tiles; /* for each UV; NULL if there is only one map */
    bool repeats;             /* otherwise the map's edges are not blended with each other */
    const osd_uv_wedge *wedges;
    const float *uvs;
    const osd_vec *normals;
    osd_vec *positions;
} osd_displacing;

/* Bilinear filtering, with the texels' centres at halves. */
OSD_RULE float osd_height_at(const osd_displacing *r, size_t uv_index) {
    const osd_height_tile *tile = &r->tiles[r->uv_tiles != NULL ? r->uv_tiles[uv_index] : 0];
    const float uv[2] = {r->uvs[2 * uv_index] - tile->origin[0], r->uvs[2 * uv_index + 1] - tile->origin[1]};
    const uint32_t sizes[2] = {tile->map.width, tile->map.height};
    size_t texels[2][2];
    float shares[2];
    for (uint32_t k = 0; k < 2; ++k) {
        const float from_corner = k == 0 ? uv[0] : 1 - uv[1], size = (float)sizes[k];
        const float within =
            osd_clamp(r->repeats ? from_corner - floorf(from_corner) : from_corner, 0, 1) * size - 0.5f;
        const float at = r->repeats ? within : osd_clamp(within, 0, size - 1);
        shares[k] = at - floorf(at);
        for (int32_t i = 0; i < 2; ++i) texels[k][i] = osd_wrapped((int32_t)floorf(at) + i, sizes[k]);
    }
    float height = 0;
    for (uint32_t i = 0; i < 4; ++i)
        height += (i % 2 != 0 ? shares[0] : 1 - shares[0]) * (i / 2 != 0 ? shares[1] : 1 - shares[1]) *
                  tile->map.data[texels[1][i / 2] * sizes[0] + texels[0][i % 2]];
    return height;
}

/* Moves by h n / |n|^2, for the wedges' mean height h and mean unit normal n. On a crease that is a mitre: each of
 * the two sides moves by h along its own normal. The floor on |n|^2 limits the move to 2 h at a sharp fold. */
OSD_RULE void osd_displace_vertex(const osd_displacing *r, uint32_t vertex) {
    osd_vec normal = {0, 0, 0};
    float height = 0, count = 0;
    for (uint32_t i = vertex; i != OSD_NONE && r->wedges[i].uv != OSD_NONE; i = r->wedges[i].next, ++count) {
        height += osd_height_at(r, r->wedges[i].uv);
        normal = osd_plus(normal, osd_unit(r->normals[r->wedges[i].normal]));
    }
    if (count != 0)
        r->positions[vertex] = osd_plus_times(
            r->positions[vertex], height / osd_greater(osd_dot(normal, normal), 0.25f * count * count), normal);
}

#endif
