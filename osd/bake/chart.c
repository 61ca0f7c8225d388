/* Lays a grid on each face, with cells a few texels across, and rasterises those into the map. */
#include "bake/baker.h"
#include "bake/tiles.h"

/* Smaller cells follow curved UVs more closely, and take more evaluations. 2^27 cells of 4 by 4 are 2^31 texels. */
enum { CELL_TEXELS = 4, MOST_CORNERS = 1 << 27 };

typedef struct charter {
    const osd_baker *baker;
    osd_pool pool;
    osd_arena arena;
    bool of_drawn;
    uint32_t face_count;
    osd_chart chart;
} charter;

static osd_location place_in(const charter *c, uint32_t face, float u, float v) {
    return osd_within_face(c->of_drawn ? face : c->baker->projector->faces.items[face], u, v, c->chart.triangular);
}

/* The UVs at some locations, which are given on the host and as the backend's copy. The result is the backend's. */
static const float *evaluate_uvs(charter *c, const osd_location *at, const osd_location *copy, uint32_t count) {
    osd_workspace *w = c->arena.workspace;
    float *uvs = OSD_TAKE(&c->arena, float, 2 * (uint64_t)count);
    if (!c->of_drawn) {
        OSD_RUN(w, sample, c->baker->uv_sampler,
                &(osd_batch){sizeof(osd_batch), count, copy, .value = {.data = uvs, .length = 2}});
        return uvs;
    }
    float *blended = OSD_NEW(&c->pool, float, 2 * (size_t)count);
    if (blended == NULL && w->status == OSD_OK) w->status = OSD_NO_MEMORY(w->error);
    for (size_t i = 0; blended != NULL && i < 2 * (size_t)count; ++i) {
        const osd_location own = at[i / 2];
        const osd_drawn_triangle *t = &c->baker->drawn.items[own.face];
        blended[i] = (1 - own.u - own.v) * t->uvs[0][i % 2] + own.u * t->uvs[1][i % 2] + own.v * t->uvs[2][i % 2];
    }
    OSD_RUN(w, upload, uvs, blended, 2 * sizeof(float) * count);
    osd_pool_give_back(&c->pool, blended);
    return uvs;
}

/* A drawn triangle's UVs are linear, so one cell will do. */
static float cells_between(const charter *c, const float *uvs, size_t from, size_t to) {
    const float texels = osd_greater(fabsf(uvs[2 * from] - uvs[2 * to]) * (float)c->chart.width,
                                     fabsf(uvs[2 * from + 1] - uvs[2 * to + 1]) * (float)c->chart.height);
    return osd_clamp(ceilf(texels / CELL_TEXELS), c->of_drawn ? 1 : 2, MOST_CORNERS);
}

/* By its four corners' UVs. Smooth UVs bulge beyond those, so the box round them is widened by its own size. */
static bool is_beyond_tile(const osd_chart *chart, const float uvs[8]) {
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 8; ++i) {
        low[i % 2] = osd_lesser(uvs[i] - chart->origin[i % 2], low[i % 2]);
        high[i % 2] = osd_greater(uvs[i] - chart->origin[i % 2], high[i % 2]);
    }
    const float margin = osd_greater(high[0] - low[0], high[1] - low[1]);
    return osd_greater(low[0], low[1]) > 1 + margin || osd_lesser(high[0], high[1]) < -margin;
}

/* Writes each face's cells along u and along v. A face beyond the tile has none, and no corners. */
static osd_status size_grids(charter *c, uint32_t (*sizes)[2], uint32_t *corner_count) {
    osd_workspace *w = c->arena.workspace;
    const uint32_t count = 4 * c->face_count;
    osd_location *corners = OSD_NEW(&c->pool, osd_location, count);
    float *uvs = OSD_NEW(&c->pool, float, 2 * (size_t)count);
    if (corners == NULL || uvs == NULL) return OSD_NO_MEMORY(w->error);
    for (uint32_t i = 0; i < count; ++i) corners[i] = place_in(c, i / 4, (float)(i & 1), (float)(i >> 1 & 1));
    const float *found = evaluate_uvs(c, corners, OSD_TAKE_COPY(&c->arena, osd_location, corners, count), count);
    OSD_RUN(w, download, uvs, found, 2 * sizeof(float) * count);
    OSD_TRY(w->status);
    uint64_t total = 0;
    for (size_t i = 0; i < c->face_count; ++i) {
        const float *own = uvs + 8 * i;
        sizes[i][0] = sizes[i][1] = 0;
        if (!c->chart.repeats && is_beyond_tile(&c->chart, own)) continue;
        const float u = osd_greater(cells_between(c, own, 0, 1), cells_between(c, own, 2, 3)),
                    v = osd_greater(cells_between(c, own, 0, 2), cells_between(c, own, 1, 3));
        sizes[i][0] = (uint32_t)(c->chart.triangular ? osd_greater(u, v) : u),
        sizes[i][1] = c->chart.triangular ? sizes[i][0] : (uint32_t)v;
        if ((total += (uint64_t)(sizes[i][0] + 1) * (sizes[i][1] + 1)) > MOST_CORNERS)
            return OSD_FAIL(w->error, OSD_ERROR_LIMIT,
                            "the UVs cover the map too many times over, past the limit of 2^31 texels");
    }
    *corner_count = (uint32_t)total;
    osd_pool_give_back(&c->pool, corners), osd_pool_give_back(&c->pool, uvs);
    osd_arena_free(&c->arena);
    return OSD_OK;
}

static void lay_grids(const charter *c, uint32_t (*sizes)[2], osd_location *corners, osd_cell *cells) {
    for (uint32_t face = 0; face < c->face_count; ++face) {
        const uint32_t columns = sizes[face][0], rows = sizes[face][1];
        for (uint32_t j = 0; rows != 0 && j <= rows; ++j)
            for (uint32_t i = 0; i <= columns; ++i) {
                *corners++ = place_in(c, face, (float)i / (float)columns, (float)j / (float)rows);
                /* A quad's last row and column start no triangles. A triangular face has one along its diagonal. */
                *cells++ = (osd_cell){columns + 1, c->chart.triangular       ? osd_min(2, rows - osd_min(i + j, rows))
                                                   : i < columns && j < rows ? 2
                                                                             : 0};
            }
    }
}

static osd_status rasterise(charter *c) {
    osd_workspace *w = c->arena.workspace;
    osd_chart *chart = &c->chart;
    uint32_t(*sizes)[2] = osd_pool_take(&c->pool, c->face_count, sizeof *sizes), count = 0;
    if (sizes == NULL) return OSD_NO_MEMORY(w->error);
    OSD_TRY(size_grids(c, sizes, &count));
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_CLEAR, chart->width * chart->height, .on.chart = *chart});
    if (count == 0) return w->status;
    osd_location *corners = OSD_NEW_ZEROED(&c->pool, osd_location, count);
    osd_cell *cells = OSD_NEW(&c->pool, osd_cell, count);
    if (corners == NULL || cells == NULL) return OSD_NO_MEMORY(w->error);
    lay_grids(c, sizes, corners, cells);
    chart->corners = OSD_TAKE_COPY(&c->arena, osd_location, corners, count);
    chart->cells = OSD_TAKE_COPY(&c->arena, osd_cell, cells, count);
    chart->uvs = evaluate_uvs(c, corners, chart->corners, count);
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_RASTERISE, 2 * count, .on.chart = *chart});
    osd_bake_run(w, &(osd_bake_step){OSD_BAKE_RESOLVE, 2 * count, .on.chart = *chart});
    return w->status;
}

osd_status osd_chart_make(const osd_baker *baker, bool of_drawn, uint32_t tile, const osd_arena *arena,
                          osd_chart *out) {
    const uint32_t texels = baker->desc.width * baker->desc.height;
    *out = (osd_chart){.width = baker->desc.width,
                       .height = baker->desc.height,
                       .triangular = of_drawn || baker->projector->triangles,
                       .repeats = tile == 0,
                       .origin = {tile != 0 ? osd_tile_u(tile) : 0, tile != 0 ? osd_tile_v(tile) : 0},
                       .owners = OSD_TAKE(arena, uint32_t, texels),
                       .overlaps = OSD_TAKE(arena, uint32_t, texels),
                       .locations = OSD_TAKE(arena, osd_location, texels)};
    charter c = {baker,
                 {.context = baker->pool.context},
                 {arena->workspace},
                 of_drawn,
                 of_drawn ? baker->drawn.count : baker->projector->faces.count,
                 *out};
    const osd_status status = rasterise(&c);
    osd_arena_free(&c.arena);
    osd_pool_free(c.pool);
    return status;
}
