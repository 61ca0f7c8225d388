/* Rays, through Embree. It is over 40 MB, so it is loaded only when a bake needs it. */
#include "bake/baker.h"

#include <dlfcn.h>
#include <pthread.h>
#include <rtcore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define EACH_FUNCTION(X)                                                                                               \
    X(rtcNewDevice)                                                                                                    \
    X(rtcReleaseDevice)                                                                                                \
    X(rtcSetDeviceMemoryMonitorFunction)                                                                               \
    X(rtcGetDeviceError)                                                                                               \
    X(rtcNewScene)                                                                                                     \
    X(rtcReleaseScene)                                                                                                 \
    X(rtcSetSceneFlags)                                                                                                \
    X(rtcSetSceneProgressMonitorFunction)                                                                              \
    X(rtcCommitScene)                                                                                                  \
    X(rtcNewGeometry)                                                                                                  \
    X(rtcSetNewGeometryBuffer) X(rtcCommitGeometry) X(rtcAttachGeometry) X(rtcReleaseGeometry) X(rtcIntersect1)
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) found = find(library, #name, &c->name) && found;

#define BACK_COST 4.0f /* a back counts as this much further; only a near one is likely to be a fold of the detail */
#define GRAZING_COSINE 0.3f /* beside a hard edge, a ray skims the next side, and could hit it anywhere */
#define SMOOTH_COSINE 0.75f /* a vertex's normal that is further from its triangle's lies on a hard edge */

enum { LIBRARY_BYTES = 24 << 20 }; /* of Embree's code and threads that a bake makes resident */

struct osd_caster {
    EACH_FUNCTION(DECLARE)
    osd_context *context;
    atomic_int_fast64_t charged_bytes;
    RTCDevice device;
    RTCScene scene;
    const uint32_t *triangles;
    osd_vec *normals;
    /* While the scene is built. */
    pthread_t caller;
    osd_progress progress;
    atomic_bool cancelled;
};

/* Any of Embree's threads may call this, and only the caller's may ask the host. */
static bool goes_on(void *caster, double fraction) {
    osd_caster *c = caster;
    (void)fraction;
    if (pthread_equal(pthread_self(), c->caller) && !osd_progress_at(&c->progress, 0))
        atomic_store(&c->cancelled, true);
    return !atomic_load(&c->cancelled);
}

/* Embree reports each allocation, and each release as a negative size. Closing sets right whatever does not add up. */
static bool count_memory(void *caster, ssize_t bytes, bool is_made) {
    osd_caster *c = caster;
    (void)is_made;
    if (bytes > 0 && !osd_context_charge(c->context, (uint64_t)bytes)) return false;
    if (bytes < 0) osd_context_refund(c->context, (uint64_t)-bytes);
    atomic_fetch_add(&c->charged_bytes, bytes);
    return true;
}

static bool find(void *library, const char *name, void *function) {
    void *address = library != NULL ? dlsym(library, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* It stays loaded, since its threads outlive a device. */
static bool load(osd_caster *c) {
    char name[32];
    snprintf(name, sizeof name, "libembree%d.so.%d", RTC_VERSION_MAJOR, RTC_VERSION_MAJOR);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool found = true;
    EACH_FUNCTION(FIND)
    if (library != NULL) dlclose(library);
    return found;
}

osd_status osd_caster_open(osd_pool *pool, const osd_scan *scan, osd_caster **out, osd_error *error) {
    osd_caster *c = *out = OSD_NEW_ZEROED(pool, osd_caster, 1);
    if (c == NULL || (c->normals = OSD_NEW_ZEROED(pool, osd_vec, scan->count)) == NULL) return OSD_NO_MEMORY(error);
    c->context = pool->context;
    if (!count_memory(c, LIBRARY_BYTES, false)) return OSD_NO_MEMORY(error);
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", osd_context_thread_count(pool->context));
    if (!load(c) || (c->device = c->rtcNewDevice(settings)) == NULL)
        return OSD_FAIL_AT(error, OSD_ERROR_UNAVAILABLE, scan->name, 0, "baking from faces needs Embree %d; install it",
                           RTC_VERSION_MAJOR);
    c->rtcSetDeviceMemoryMonitorFunction(c->device, count_memory, c);
    c->triangles = scan->triangles;
    osd_scan_find_normals(scan, c->normals);
    c->scene = c->rtcNewScene(c->device);
    RTCGeometry mesh = c->rtcNewGeometry(c->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *points =
        c->rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(osd_vec), scan->count);
    void *triangles = c->rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(uint32_t),
                                                 scan->triangle_count);
    const bool has_room = c->scene != NULL && points != NULL && triangles != NULL;
    if (has_room) {
        memcpy(points, scan->points, sizeof(osd_vec) * scan->count);
        memcpy(triangles, scan->triangles, 3 * sizeof(uint32_t) * scan->triangle_count);
        c->rtcCommitGeometry(mesh);
        c->rtcAttachGeometry(c->scene, mesh);
        c->rtcSetSceneFlags(c->scene, RTC_SCENE_FLAG_ROBUST);
        c->caller = pthread_self();
        c->progress = (osd_progress){pool->context, .stage = OSD_STAGE_BAKING};
        c->rtcSetSceneProgressMonitorFunction(c->scene, goes_on, c);
        c->rtcCommitScene(c->scene);
    }
    c->rtcReleaseGeometry(mesh);
    if (c->progress.cancelled) return OSD_CANCELLED(error);
    return has_room && c->rtcGetDeviceError(c->device) == RTC_ERROR_NONE ? OSD_OK : OSD_NO_MEMORY(error);
}

void osd_caster_close(osd_caster *caster) {
    if (caster != NULL && caster->scene != NULL) caster->rtcReleaseScene(caster->scene);
    if (caster != NULL && caster->device != NULL) caster->rtcReleaseDevice(caster->device);
    if (caster != NULL && caster->context != NULL)
        count_memory(caster, -(ssize_t)atomic_load(&caster->charged_bytes), false);
}

/* It starts a little behind the surface, which the scan may touch. A hit replaces one of a higher cost. */
static void look(const osd_ray_batch *v, osd_ray ray, float way, float *cost, osd_hit *hit) {
    const osd_caster *c = v->caster;
    const float behind = 1e-3f * v->reach;
    const osd_vec d = osd_times(way, ray.direction), o = osd_plus_times(ray.origin, -behind, d);
    struct RTCRayHit r = {{o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, *cost + behind, .mask = UINT32_MAX},
                          {.geomID = RTC_INVALID_GEOMETRY_ID}};
#if RTC_VERSION_MAJOR < 4
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    c->rtcIntersect1(c->scene, &context, &r);
#else
    c->rtcIntersect1(c->scene, &r, NULL);
#endif
    const osd_vec flat = osd_unit(osd_vec_of(r.hit.Ng_x, r.hit.Ng_y, r.hit.Ng_z));
    const float own_cost = fabsf(r.ray.tfar - behind) * (v->facing * osd_dot(flat, ray.direction) < 0 ? BACK_COST : 1);
    if (r.hit.geomID == RTC_INVALID_GEOMETRY_ID || own_cost > *cost || fabsf(osd_dot(flat, d)) < GRAZING_COSINE) return;
    *cost = own_cost;
    const float shares[3] = {1 - r.hit.u - r.hit.v, r.hit.u, r.hit.v};
    osd_vec normal = {0, 0, 0};
    for (uint32_t k = 0; k < 3; ++k) {
        const osd_vec own = c->normals[c->triangles[3 * (size_t)r.hit.primID + k]];
        normal = osd_plus_times(normal, shares[k], osd_dot(own, flat) > SMOOTH_COSINE ? own : flat);
    }
    *hit = (osd_hit){osd_unit(normal), way * (r.ray.tfar - behind),
                     v->coloured != NULL ? osd_scan_colour_at(v->coloured, v->images, r.hit.primID, shares) : 0};
}

void osd_cast(void *batch, uint32_t begin, uint32_t end) {
    const osd_ray_batch *v = batch;
    for (uint32_t i = begin; i < end; ++i) {
        osd_hit *hit = &v->hits[i];
        *hit = (osd_hit){{0, 0, 0}, 0, 0};
        if (osd_length(v->rays[i].direction) == 0 || !(osd_length(v->rays[i].origin) + v->reach < 1e18f)) continue;
        float cost = v->reach;
        look(v, v->rays[i], 1, &cost, hit);
        look(v, v->rays[i], -1, &cost, hit);
    }
}
