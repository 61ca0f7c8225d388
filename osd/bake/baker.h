/* A bake under way. Its functions run within osd_work_begin and osd_work_end. */
#ifndef OSD_BAKE_BAKER_H
#define OSD_BAKE_BAKER_H

#include "bake/runner.h"
#include "fit/projector.h"
#include "fit/scan.h"

enum { OSD_FACING_RAYS = 2048 }; /* rays that find which way a scan is wound */

typedef OSD_LIST(osd_drawn_triangle) osd_drawn_list;

typedef struct osd_baker {
    osd_pool pool;
    osd_arena arena;
    osd_bake_desc desc;
    osd_projector *projector;
    osd_surface *uv_surface;
    osd_any_sampler uv_sampler;
    osd_drawn_list drawn; /* empty without a tangent level */
} osd_baker;

/* Refines the cage to the limit at a level. This one runs before osd_work_begin. */
osd_status osd_drawn_make(const osd_mesh *cage, osd_tables_desc rules, uint32_t level, osd_pool *pool,
                          osd_drawn_list *out, osd_error *error);

/* Charts the limit surface's faces or, `of_drawn`, the drawn triangles, in a UDIM tile; with a tile of 0, UVs repeat.
 * Only the arrays for each texel outlive the call, and they are in `arena`. */
osd_status osd_chart_make(const osd_baker *baker, bool of_drawn, uint32_t tile, const osd_arena *arena, osd_chart *out);

/* The colour at a place on a scan's triangle, which has these shares of its corners. `images` are those of its paint.
 */
uint32_t osd_scan_colour_at(const osd_scan *scan, const osd_colour_map *images, uint32_t triangle,
                            const float shares[3]);

/* Casts rays at a scan's triangles, on the CPU. */
typedef struct osd_caster osd_caster;

/* Close it after a failure too. */
osd_status osd_caster_open(osd_pool *pool, const osd_scan *scan, osd_caster **out, osd_error *error);
void osd_caster_close(osd_caster *caster);

typedef struct osd_ray_batch {
    const osd_caster *caster;
    const osd_ray *rays;
    osd_hit *hits;
    float reach;
    float facing; /* 1 or -1: the scan's normals run with the rays' directions, or against them; 0: not known */
    const osd_scan *coloured; /* the caster's scan, if its colours are wanted; otherwise NULL */
    const osd_colour_map *images;
} osd_ray_batch;

/* A task over an osd_ray_batch. Each ray looks both ways, and keeps the nearer hit. */
void osd_cast(void *batch, uint32_t begin, uint32_t end);

#endif
