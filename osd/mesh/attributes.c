#include "mesh/attributes.h"

#include <inttypes.h>
#include <math.h>

enum { NORMAL, UV, COLOUR, WITH_FIELDS };

/* Whether or not the mesh has them. */
static void view_fields(const osd_mesh_desc *d, osd_attribute out[WITH_FIELDS]) {
    out[NORMAL] =
        (osd_attribute){OSD_NORMAL, OSD_DOMAIN_CORNER, .width = 3, d->normal_count, d->normals, d->face_normals};
    out[UV] = (osd_attribute){OSD_UV, OSD_DOMAIN_CORNER, .role = OSD_ROLE_UV, 2, d->uv_count, d->uvs, d->face_uvs};
    out[COLOUR] = (osd_attribute){OSD_COLOUR, OSD_DOMAIN_VERTEX, OSD_INTERPOLATION_LINEAR, OSD_ROLE_COLOUR,
                                  3,          d->vertex_count,   .values = d->colours};
}

/* WITH_FIELDS for one that has none. */
static uint32_t place_of(const osd_attribute *a) {
    return osd_attribute_is(a, OSD_NORMAL)   ? NORMAL
           : osd_attribute_is(a, OSD_UV)     ? UV
           : osd_attribute_is(a, OSD_COLOUR) ? COLOUR
                                             : WITH_FIELDS;
}

bool osd_attribute_has_fields(const osd_attribute *attribute) { return place_of(attribute) != WITH_FIELDS; }

static bool is_given(const osd_attribute *a) {
    return a->domain == OSD_DOMAIN_CORNER ? a->indices != NULL : a->values != NULL;
}

/* What is wrong with an entry of a caller's list, or NULL. */
static const char *fault_of(const osd_attribute *a, const osd_mesh_desc *d) {
    const osd_interpolation rule = a->interpolation;
    if ((uint32_t)a->domain > OSD_DOMAIN_FACE || (uint32_t)rule > OSD_INTERPOLATION_LINEAR ||
        (uint32_t)a->role > OSD_ROLE_COLOUR)
        return "its domain, interpolation or role is unknown";
    if (a->width == 0 || a->width > OSD_MAX_WIDTH) return "its width is 0, or past OSD_MAX_WIDTH";
    if ((a->role == OSD_ROLE_UV && a->width != 2) || (a->role == OSD_ROLE_COLOUR && a->width != 3 && a->width != 4))
        return "a UV has width 2, and a colour 3 or 4";
    if (a->domain == OSD_DOMAIN_VERTEX && rule > OSD_INTERPOLATION_SMOOTH && rule != OSD_INTERPOLATION_LINEAR)
        return "values at vertices are smooth or linear";
    if (a->values == NULL) return "its values are NULL";
    if ((a->indices != NULL) != (a->domain == OSD_DOMAIN_CORNER))
        return "values at corners need indices, and no others take them";
    if (a->domain == OSD_DOMAIN_CORNER) return a->value_count > OSD_MAX_ELEMENTS ? "it has too many values" : NULL;
    if (a->domain == OSD_DOMAIN_VERTEX)
        return a->value_count != d->vertex_count ? "it needs one value for each vertex" : NULL;
    return a->value_count != d->face_count ? "it needs one value for each face" : NULL;
}

/* An entry of the caller's list that has fields goes to its place among the first, and any other to the end. */
static const char *add(const osd_attribute *a, osd_attributes *list) {
    const uint32_t place = place_of(a);
    for (uint32_t i = WITH_FIELDS; i < list->count; ++i)
        if (osd_attribute_is(&list->items[i], a->name)) return "it is given twice";
    if (place == WITH_FIELDS) {
        list->items[list->count++] = *a;
        return NULL;
    }
    osd_attribute *view = &list->items[place];
    if (is_given(view)) return "it is given twice";
    if (a->domain != view->domain || a->width != view->width ||
        (a->interpolation != OSD_INTERPOLATION_DEFAULT && a->interpolation != view->interpolation))
        return "that name stands for the mesh's own fields, which have another domain, width or interpolation";
    view->value_count = a->value_count, view->values = a->values, view->indices = a->indices;
    return NULL;
}

osd_status osd_attributes_gather(const osd_mesh_desc *desc, osd_pool *pool, osd_attributes *out, osd_error *error) {
    if (desc->attribute_count > OSD_MAX_ATTRIBUTES)
        return OSD_FAIL(error, OSD_ERROR_LIMIT, "%" PRIu64 " attributes are past the limit of %u",
                        desc->attribute_count, OSD_MAX_ATTRIBUTES);
    osd_attributes all = {OSD_NEW(pool, osd_attribute, WITH_FIELDS + desc->attribute_count), WITH_FIELDS};
    if (all.items == NULL) return OSD_NO_MEMORY(error);
    view_fields(desc, all.items);
    for (uint32_t i = 0; i < desc->attribute_count; ++i) {
        if (desc->attributes == NULL || desc->attributes[i].name == NULL || desc->attributes[i].name[0] == '\0')
            return OSD_FAIL(error, OSD_ERROR_INPUT, "attribute %u is NULL, or has no name", i);
        const char *fault = fault_of(&desc->attributes[i], desc);
        if (fault == NULL) fault = add(&desc->attributes[i], &all);
        if (fault != NULL)
            return OSD_FAIL(error, OSD_ERROR_INPUT, "the attribute '%.80s': %s", desc->attributes[i].name, fault);
    }
    *out = (osd_attributes){all.items, 0};
    for (uint32_t i = 0; i < all.count; ++i)
        if (is_given(&all.items[i])) out->items[out->count++] = all.items[i];
    return OSD_OK;
}

void osd_attributes_spread(osd_attributes list, osd_mesh_desc *desc) {
    osd_attribute views[WITH_FIELDS] = {0};
    uint32_t count = 0;
    for (; count < list.count && osd_attribute_has_fields(&list.items[count]); ++count)
        views[place_of(&list.items[count])] = list.items[count];
    desc->normals = views[NORMAL].values, desc->face_normals = views[NORMAL].indices;
    desc->normal_count = views[NORMAL].value_count;
    desc->uvs = views[UV].values, desc->face_uvs = views[UV].indices;
    desc->uv_count = (uint32_t)views[UV].value_count;
    desc->colours = views[COLOUR].values;
    desc->attributes = count < list.count ? list.items + count : NULL;
    desc->attribute_count = list.count - count;
}

osd_status osd_attributes_check_indices(osd_attributes list, uint64_t corner_count, osd_error *error) {
    for (const osd_attribute *a = list.items; a < list.items + list.count; ++a) {
        const uint64_t count = a->values != NULL ? a->value_count : 0;
        for (size_t corner = 0; a->indices != NULL && corner < corner_count; ++corner)
            if (a->indices[corner] >= count)
                return OSD_FAIL(error, OSD_ERROR_INPUT, "corner %zu uses %.80s %u, but the mesh has %" PRIu64, corner,
                                osd_attribute_noun(a), a->indices[corner], count);
    }
    return OSD_OK;
}

bool osd_attributes_keep(osd_attributes list, uint32_t corner_count, osd_pool *pool) {
    for (osd_attribute *a = list.items; a < list.items + list.count; ++a)
        if (!OSD_KEEP(pool, a->name, strlen(a->name) + 1) || !OSD_KEEP(pool, a->values, a->value_count * a->width) ||
            !OSD_KEEP(pool, a->indices, corner_count))
            return false;
    return true;
}

const osd_attribute *osd_attributes_find(osd_attributes list, const char *name) {
    for (uint32_t i = 0; i < list.count; ++i)
        if (osd_attribute_is(&list.items[i], name)) return &list.items[i];
    return NULL;
}

const char *osd_attribute_noun(const osd_attribute *attribute) {
    return place_of(attribute) == UV ? "UV" : attribute->name;
}

uint64_t osd_first_not_finite(const float *values, uint64_t count, uint32_t width) {
    for (size_t i = 0; values != NULL && i < count * width; ++i)
        if (!isfinite(values[i])) return i / width;
    return count;
}

void osd_attribute_warn(const osd_context *context, const char *file, const osd_attribute *attribute,
                        const char *reason) {
    osd_warn_at(context, file, 0, "the attribute '%.80s' is left out: %s", attribute->name, reason);
}
