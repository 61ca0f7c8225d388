/* Reads the textures of a scan, as photogrammetry delivers them. The core reads the file again as a mesh, which has the
 * same points, and also UVs and materials. */
#include "fit/scan.h"
#include "io/link/link.h"
#include "io/mtl/mtl.h"

#include <osd/scene.h>
#include <string.h>

typedef struct material {
    osd_scan_image image; /* with no bytes, if it has no texture */
    float colour[3], scale[2], offset[2];
} material;

typedef struct reader {
    osd_scan *scan;
    osd_pool pool; /* for scratch */
    const osd_mesh *mesh;
    osd_mesh_desc desc;
    material *materials; /* the mesh's, or a PLY's textures; and then one for faces that have none */
    uint32_t material_count;
    osd_error *error;
} reader;

static osd_status keep_image(reader *r, const char *name, const void *bytes, size_t size, material *out) {
    out->image = (osd_scan_image){OSD_COPY(&r->scan->pool, char, name, strlen(name) + 1),
                                  OSD_COPY(&r->scan->pool, uint8_t, bytes, size), size};
    return out->image.name != NULL && out->image.bytes != NULL ? OSD_OK : OSD_NO_MEMORY(r->error);
}

static osd_status read_link(reader *r, const char *beside, const char *name, uint64_t most_bytes, osd_bytes *out) {
    osd_error cause;
    const osd_status status =
        osd_link_read((osd_link){r->desc.folder, beside, name, most_bytes}, &r->pool, out, &cause);
    return status == OSD_OK ? OSD_OK : OSD_FAIL_AT(r->error, status, r->scan->name, 0, "%s", cause.message);
}

static osd_status read_image(reader *r, const char *beside, const char *name, material *out) {
    osd_bytes file = {0};
    OSD_TRY(read_link(r, beside, name, UINT32_MAX, &file));
    OSD_TRY(keep_image(r, name, file.data, file.size, out));
    osd_pool_give_back(&r->pool, file.data);
    return OSD_OK;
}

static osd_status read_libraries(reader *r) {
    osd_mtl *found = OSD_NEW_ZEROED(&r->pool, osd_mtl, r->material_count);
    if (found == NULL) return OSD_NO_MEMORY(r->error);
    for (uint32_t i = 0; i < r->desc.material_library_count; ++i) {
        const char *name = r->desc.material_libraries[i];
        osd_bytes text = {0};
        OSD_TRY(read_link(r, NULL, name, OSD_MOST_MTL_BYTES, &text));
        OSD_TRY(osd_mtl_parse(name, text.data, text.size, &r->desc.materials, &r->pool, found, r->error));
    }
    for (uint32_t i = 0; i < r->material_count; ++i) {
        const osd_mtl_map *map = &found[i].maps[OSD_MAP_COLOUR];
        material *m = &r->materials[i];
        if (found[i].has_colour) memcpy(m->colour, found[i].colour, sizeof m->colour);
        if (map->file == NULL) continue;
        memcpy(m->scale, map->scale, sizeof m->scale), memcpy(m->offset, map->offset, sizeof m->offset);
        OSD_TRY(read_image(r, found[i].library, map->file, m));
    }
    return OSD_OK;
}

static osd_status read_scene_material(reader *r, osd_scene *scene, uint32_t i) {
    osd_scene_material_info info = {.struct_size = sizeof info};
    OSD_TRY(osd_scene_describe_material(scene, i, &info, r->error));
    memcpy(r->materials[i].colour, info.colour, sizeof info.colour);
    if (info.texture == NULL) return OSD_OK;
    if (info.texture_has_other_uvs != 0)
        return OSD_FAIL_AT(r->error, OSD_ERROR_INPUT, r->scan->name, 0,
                           "the texture of material %u is transformed or uses a second set of UVs, and cannot be baked",
                           i);
    return keep_image(r, r->scan->name, info.texture, (size_t)info.texture_bytes, &r->materials[i]);
}

static osd_status read_materials(reader *r) {
    const osd_mesh_desc *d = &r->desc;
    r->material_count = (uint32_t)(d->texture_file_count != 0 ? d->texture_file_count : d->materials.name_count);
    r->materials = OSD_NEW(&r->pool, material, (uint64_t)r->material_count + 1);
    if (r->materials == NULL) return OSD_NO_MEMORY(r->error);
    for (uint32_t i = 0; i <= r->material_count; ++i)
        r->materials[i] = (material){.colour = {0.8f, 0.8f, 0.8f}, .scale = {1, 1}};
    for (uint32_t i = 0; i < d->texture_file_count; ++i)
        OSD_TRY(read_image(r, NULL, d->texture_files[i], &r->materials[i]));
    if (d->texture_file_count != 0) return OSD_OK;
    if (!osd_scan_is_gltf(r->scan->name)) return read_libraries(r);
    osd_scene *scene = NULL;
    osd_status status = osd_scene_read(r->pool.context, r->scan->name, NULL, &scene, r->error);
    for (uint32_t i = 0; status == OSD_OK && i < r->material_count; ++i) status = read_scene_material(r, scene, i);
    osd_scene_destroy(scene);
    return status;
}

/* A material with no texture gets an image of one texel, as binary PPM, so that all faces are treated alike. */
static osd_status list_images(reader *r, osd_paint *paint) {
    osd_scan_image *images = OSD_NEW(&r->scan->pool, osd_scan_image, (uint64_t)r->material_count + 1);
    if (images == NULL) return OSD_NO_MEMORY(r->error);
    for (uint32_t i = 0; i <= r->material_count; ++i) {
        material *m = &r->materials[i];
        uint8_t plain[] = "P6 1 1 255\nRGB";
        for (size_t c = 0; c < 3; ++c)
            plain[sizeof plain - 4 + c] = (uint8_t)osd_clamp(255 * m->colour[c] + 0.5f, 0, 255);
        if (m->image.bytes == NULL) OSD_TRY(keep_image(r, r->scan->name, plain, sizeof plain - 1, m));
        images[i] = m->image;
    }
    paint->images = images, paint->image_count = r->material_count + 1;
    return OSD_OK;
}

/* A PLY with several textures gives each face's as its "texnumber". NULL if it has none. */
static const float *texture_numbers(const reader *r) {
    const osd_attribute *a = NULL;
    for (uint32_t i = 0; (a = osd_mesh_attribute(r->mesh, i)) != NULL; ++i)
        if (a->domain == OSD_DOMAIN_FACE && a->width == 1 && strcmp(a->name, "texnumber") == 0) return a->values;
    return NULL;
}

static uint32_t material_of(const reader *r, const float *numbers, uint32_t face) {
    if (r->desc.texture_file_count == 0)
        return r->desc.materials.faces != NULL ? osd_min(r->desc.materials.faces[face], r->material_count)
                                               : r->material_count;
    const float number = numbers != NULL ? numbers[face] : 0;
    return number >= 0 && number < (float)r->material_count ? (uint32_t)number : r->material_count;
}

/* The mesh's faces replace the scan's, since it leaves out any that have too few corners. */
static osd_status paint_triangles(reader *r) {
    const osd_mesh_desc *d = &r->desc;
    const float *numbers = texture_numbers(r);
    osd_scan *scan = r->scan;
    uint64_t count = 0;
    for (uint32_t face = 0; face < d->face_count; ++face) count += d->face_sizes[face] - 2;
    if (d->vertex_count != scan->count || count > scan->triangle_count)
        return OSD_FAIL_AT(r->error, OSD_ERROR_INPUT, scan->name, 0, "its UVs cannot be matched with its points");
    osd_painted_triangle *painted = OSD_NEW(&scan->pool, osd_painted_triangle, count);
    if (painted == NULL) return OSD_NO_MEMORY(r->error);
    OSD_TRY(list_images(r, &scan->paint));
    scan->paint.triangles = painted, scan->triangle_count = 0;
    for (uint32_t face = 0, first = 0; face < d->face_count; first += d->face_sizes[face++])
        for (uint32_t last = first + 2; last < first + d->face_sizes[face]; ++last, ++painted, ++scan->triangle_count) {
            const material *m = &r->materials[painted->image = material_of(r, numbers, face)];
            const uint32_t corners[3] = {first, last - 1, last};
            for (size_t k = 0; k < 3; ++k) {
                scan->triangles[3 * (size_t)scan->triangle_count + k] = d->face_vertices[corners[k]];
                for (size_t c = 0; c < 2; ++c)
                    painted->uvs[k][c] = m->scale[c] * d->uvs[2 * (size_t)d->face_uvs[corners[k]] + c] + m->offset[c];
            }
        }
    return OSD_OK;
}

static osd_status read_paint(reader *r) {
    OSD_TRY(osd_mesh_describe(r->mesh, &r->desc, r->error));
    if (r->desc.face_uvs == NULL) return OSD_OK;
    OSD_TRY(read_materials(r));
    for (uint32_t i = 0; i < r->material_count; ++i)
        if (r->materials[i].image.bytes != NULL) return paint_triangles(r);
    return OSD_OK;
}

/* Textures that cannot be read cost only a warning, if the points have colours to use in their place. */
static osd_status add_paint(osd_scan *scan, osd_error *error) {
    const osd_prepare_desc as_it_is = {sizeof as_it_is, OSD_WELD_OFF, .ignore_normals = 1, .ignore_looks = 1};
    osd_error cause;
    osd_mesh *mesh = NULL;
    osd_status status = osd_mesh_read_prepared(scan->pool.context, scan->name, &as_it_is, &mesh, &cause);
    reader r = {scan, {.context = scan->pool.context}, mesh, {.struct_size = sizeof r.desc}, .error = &cause};
    if (status == OSD_OK) status = read_paint(&r);
    osd_pool_free(r.pool);
    osd_mesh_destroy(mesh);
    if ((status == OSD_ERROR_FILE || status == OSD_ERROR_INPUT) && scan->colours != NULL) {
        osd_warn_at(scan->pool.context, NULL, 0, "any textures are left out, and the points' colours used: %s",
                    cause.message);
        return OSD_OK;
    }
    if (status != OSD_OK && error != NULL) *error = cause;
    return status;
}

osd_status osd_scan_read_textured(osd_context *context, const char *path, osd_scan **out, osd_error *error) {
    OSD_TRY(osd_scan_read(context, path, out, error));
    const osd_status status = (*out)->triangle_count != 0 ? add_paint(*out, error) : OSD_OK;
    if (status != OSD_OK) osd_scan_destroy(*out), *out = NULL;
    return status;
}

bool osd_scan_copy_paint(osd_scan *to, const osd_scan *from) {
    osd_paint p = from->paint;
    if (p.triangles == NULL) return true;
    osd_scan_image *images = OSD_COPY(&to->pool, osd_scan_image, p.images, p.image_count);
    if (images == NULL || !OSD_KEEP(&to->pool, p.triangles, from->triangle_count)) return false;
    for (osd_scan_image *image = images; image < images + p.image_count; ++image)
        if (!OSD_KEEP(&to->pool, image->name, strlen(image->name) + 1) ||
            !OSD_KEEP(&to->pool, image->bytes, image->size))
            return false;
    to->paint = (osd_paint){p.triangles, images, p.image_count};
    return true;
}
