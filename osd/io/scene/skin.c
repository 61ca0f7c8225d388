#include "io/scene/skin.h"

#include "io/scene/geometry.h"
#include "io/text/decimal.h"

#include <math.h>

uint32_t osd_joint_of(const osd_attribute *a) {
    const size_t length = strlen(OSD_GLTF_JOINT_PREFIX);
    int64_t joint = -1;
    if (a->domain == OSD_DOMAIN_VERTEX && a->width == 1 && strncmp(a->name, OSD_GLTF_JOINT_PREFIX, length) == 0)
        osd_parse_integer(a->name + length, a->name + strlen(a->name), &joint);
    return joint >= 0 && joint <= UINT16_MAX ? (uint32_t)joint : OSD_NONE;
}

/* Gives the weight that falls off the end. */
static float insert(osd_influence *row, uint32_t width, osd_influence new_one) {
    const float weakest = row[width - 1].weight;
    if (new_one.weight <= weakest) return new_one.weight;
    uint32_t at = width - 1;
    for (; at != 0 && row[at - 1].weight < new_one.weight; --at) row[at] = row[at - 1];
    row[at] = new_one;
    return weakest;
}

/* Where the weakest joint that is kept changes places with the strongest that is not, plain cutting would put a step in
 * the posed surface. So a weight w fades to w (1 - (r / w)^4) as that rival r draws near, unless all are level with it.
 * Gives the sum of what is kept. */
static float fade(osd_influence *row, uint32_t width, float rival) {
    float sum = 0;
    for (uint32_t i = 0; i < width; ++i) {
        const float ratio = rival < row[0].weight && rival != 0 ? rival / row[i].weight : 0;
        sum += row[i].weight *= 1 - ratio * ratio * ratio * ratio;
        if (row[i].weight == 0) row[i].joint = 0;
    }
    return sum;
}

bool osd_skin_choose(osd_attributes attributes, uint32_t vertex_count, osd_pool *pool, osd_skin *skin) {
    const float least = 1e-6f; /* below this, a weight is the rounding of a 0 */
    float *totals = OSD_NEW_ZEROED(pool, float, vertex_count), *rivals = OSD_NEW_ZEROED(pool, float, vertex_count);
    skin->influences = OSD_NEW_ZEROED(pool, osd_influence, (uint64_t)vertex_count * skin->width);
    if (totals == NULL || rivals == NULL || skin->influences == NULL) return false;
    for (const osd_attribute *a = attributes.items; a < attributes.items + attributes.count; ++a) {
        const uint32_t joint = osd_joint_of(a);
        if (!osd_progress_goes_on(pool->progress)) return false;
        for (size_t v = 0; joint != OSD_NONE && v < vertex_count; ++v) {
            if (a->values[v] <= least) continue;
            const float lost =
                insert(skin->influences + v * skin->width, skin->width, (osd_influence){a->values[v], joint});
            totals[v] += a->values[v], rivals[v] = fmaxf(rivals[v], lost);
        }
    }
    for (size_t v = 0; v < vertex_count; ++v) {
        osd_influence *row = skin->influences + v * skin->width;
        const float sum = fade(row, skin->width, rivals[v]);
        for (uint32_t i = 0; sum != 0 && i < skin->width; ++i) row[i].weight /= sum;
        if (sum != 0) skin->largest_loss = fmaxf(skin->largest_loss, 1 - sum / totals[v]);
    }
    osd_pool_give_back(pool, totals), osd_pool_give_back(pool, rivals);
    return true;
}
