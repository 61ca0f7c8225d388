#include "refine/refiner.h"

#include "refine/carry.h"
#include "refine/tags.h"
#include "tables/create.h"

static osd_status keep_options(osd_refiner *r, osd_error *error) {
    osd_refiner_desc *d = &r->desc;
    OSD_TRY(OSD_STRUCT_READ(osd_tables_desc, varying, &r->rules, d->tables, error));
    r->rules.struct_size = sizeof r->rules;
    r->rules.channel = (osd_channel){.interpolation = r->rules.channel.interpolation};
    d->tables = &r->rules;
    OSD_TRY(osd_name_list_check(d->left_out, d->left_out_count, "left_out", error));
    if (!osd_names_keep(&r->pool, &d->left_out, d->left_out_count)) return OSD_NO_MEMORY(error);
    if (d->device != NULL) return OSD_OK;
    OSD_TRY(osd_device_create(r->pool.context, NULL, &r->own_device, error));
    d->device = r->own_device;
    return OSD_OK;
}

osd_status osd_refiner_create(osd_context *context, const osd_refiner_desc *desc, osd_refiner **out, osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    osd_refiner_desc d;
    OSD_TRY(OSD_STRUCT_READ(osd_refiner_desc, left_out_count, &d, desc, error));
    const osd_pool empty = {.context = context};
    osd_pool pool = empty;
    osd_refiner *r = OSD_NEW(&pool, osd_refiner, 1);
    if (r == NULL) return OSD_NO_MEMORY(error);
    *r = (osd_refiner){.pool = pool, .desc = d, .layer_pool = empty, .run_pool = empty};
    const osd_status status = keep_options(r, error);
    if (status != OSD_OK) osd_refiner_destroy(r);
    *out = status == OSD_OK ? r : NULL;
    return status;
}

static void drop_face_lists(osd_refiner *r) {
    osd_pool_free(r->run_pool);
    r->run_pool.blocks = NULL;
}

void osd_refiner_reset(osd_refiner *r) {
    for (uint32_t i = 0; i < r->layer_count; ++i) osd_layer_close(&r->layers[i]);
    drop_face_lists(r);
    osd_pool_free(r->layer_pool);
    r->layer_pool.blocks = NULL;
    r->layers = NULL, r->layer_count = 0, r->signature = (osd_signature){0};
}

void osd_refiner_destroy(osd_refiner *refiner) {
    if (refiner == NULL) return;
    osd_refiner_reset(refiner);
    osd_device_destroy(refiner->own_device);
    osd_pool_free(refiner->pool);
}

/* ---- Layers ---- */

/* What is already refined in an array stays, for the next run to write over. */
static osd_attribute_source add_array(osd_layer *layer, osd_array_rule rule, uint32_t width, const float *values) {
    osd_layer_array *array = &layer->arrays[layer->array_count++];
    *array = (osd_layer_array){rule, width, values, array->refined};
    return (osd_attribute_source){.layer = layer, .array = array};
}

static osd_layer *start_layer(osd_refiner *r, uint32_t index, osd_tables_desc desc) {
    osd_layer *layer = &r->layers[index];
    layer->desc = desc, layer->order = OSD_ORDER_STABLE, layer->array_count = 0, layer->wants_indices = true;
    return layer;
}

static void add_attribute(osd_refiner *r, const osd_tables_desc *rules, const osd_attribute *a) {
    osd_attribute_source source = {0};
    if (a->domain == OSD_DOMAIN_VERTEX)
        source = add_array(&r->layers[OSD_VERTEX_LAYER],
                           a->interpolation == OSD_INTERPOLATION_LINEAR ? OSD_ARRAY_LINEAR : OSD_ARRAY_SMOOTH, a->width,
                           a->values);
    if (a->domain == OSD_DOMAIN_CORNER)
        source =
            add_array(start_layer(r, r->layer_count++, osd_corner_layer_desc(*rules, a, r->desc.limit_corners != 0)),
                      OSD_ARRAY_SMOOTH, a->width, a->values);
    source.cage = a;
    r->sources[r->attributes.count++] = source;
}

/* There is room for every attribute to be of any domain. */
static bool allocate_layers(osd_refiner *r, uint32_t attribute_count) {
    osd_pool *pool = &r->layer_pool;
    const uint32_t most_layers = OSD_FIRST_CORNER_LAYER + attribute_count;
    osd_layer *layers = OSD_NEW_ZEROED(pool, osd_layer, most_layers);
    osd_layer_array *arrays = OSD_NEW_ZEROED(pool, osd_layer_array, most_layers + attribute_count);
    r->sources = OSD_NEW(pool, osd_attribute_source, 1 + attribute_count);
    r->attributes.items = OSD_NEW(pool, osd_attribute, 1 + attribute_count);
    if (layers == NULL || arrays == NULL || r->sources == NULL || r->attributes.items == NULL) return false;
    for (uint32_t i = 0; i < most_layers; ++i)
        layers[i].arrays = arrays + i + (i > OSD_VERTEX_LAYER ? attribute_count : 0);
    r->layers = layers;
    return true;
}

osd_status osd_refiner_arrange(osd_refiner *r, const osd_mesh *cage, osd_error *error) {
    const float *positions = cage->desc.positions;
    const bool whole = r->desc.attributes_only == 0;
    if (r->layers == NULL && !allocate_layers(r, cage->attributes.count)) return OSD_NO_MEMORY(error);
    r->layer_count = OSD_FIRST_CORNER_LAYER, r->attributes.count = 0;
    /* Layers have the stable order and no gradients, so where grids would serve, they need no leap beside them. */
    osd_tables_desc rules = r->rules;
    if (r->desc.device->ops->runs_grids && osd_grids_would_serve(cage, rules)) rules.method = OSD_METHOD_GRIDS;
    osd_tables_desc for_normals = rules;
    for_normals.limit = 0, for_normals.tangents = 1, for_normals.split = OSD_SPLIT_CREASES;
    osd_layer *normals = start_layer(r, OSD_NORMAL_LAYER, for_normals),
              *vertices = start_layer(r, OSD_VERTEX_LAYER, rules);
    if (r->desc.normals != 0) r->sources[r->attributes.count++] = add_array(normals, OSD_ARRAY_NORMALS, 3, positions);
    if (whole) add_array(vertices, OSD_ARRAY_POSITIONS, 3, positions);
    for (const osd_attribute *a = cage->attributes.items; a < cage->attributes.items + cage->attributes.count; ++a)
        if (osd_is_carried(a, r->desc.left_out, r->desc.left_out_count)) add_attribute(r, &rules, a);
    vertices->wants_indices = whole;
    vertices->wants_base_faces = osd_refiner_words_for_face(r, cage) != 0;
    /* The faces come with an array, so the positions stand in if there is no other. */
    const bool stands_in = vertices->wants_base_faces && vertices->array_count == 0;
    if (stands_in) add_array(vertices, OSD_ARRAY_POSITIONS, 3, positions);
    if (positions == NULL && (whole || stands_in || r->desc.normals != 0))
        return OSD_FAIL(error, OSD_ERROR_INPUT, "the cage has no positions");
    return OSD_OK;
}

/* ---- The result ---- */

uint64_t osd_refiner_words_for_face(const osd_refiner *r, const osd_mesh *cage) {
    uint64_t words = 0;
    for (uint32_t i = 0; i < r->attributes.count; ++i)
        if (r->sources[i].layer == NULL) words += r->sources[i].cage->width;
    if (r->desc.attributes_only != 0) return words;
    for (uint32_t kind = 0; kind < OSD_LABEL_KINDS; ++kind) words += osd_labels_of(&cage->desc, kind)->name_count != 0;
    return words + (r->rules.level_count == 0); /* at which each face keeps its size */
}

void osd_refiner_describe(osd_refiner *r, const osd_mesh *cage) {
    const osd_mesh_desc *d = &cage->desc;
    const osd_layer *vertices = &r->layers[OSD_VERTEX_LAYER];
    for (uint32_t i = 0; i < r->attributes.count; ++i) {
        const osd_attribute_source *s = &r->sources[i];
        osd_attribute *a = &r->attributes.items[i];
        *a = s->cage != NULL ? *s->cage : (osd_attribute){OSD_NORMAL, OSD_DOMAIN_CORNER, .width = 3};
        a->value_count = s->layer != NULL ? s->layer->info.vertex_count : vertices->info.face_count;
        if (s->layer != NULL) a->values = s->array->refined;
        if (s->layer != NULL && a->domain == OSD_DOMAIN_CORNER) a->indices = s->layer->indices;
    }
    r->result = (osd_mesh_desc){sizeof r->result, vertices->info.vertex_count, vertices->info.face_count,
                                .face_size = vertices->info.face_size};
    osd_attributes_spread(r->attributes, &r->result);
    if (r->desc.attributes_only != 0) return;
    r->result.positions = vertices->arrays[0].refined, r->result.face_vertices = vertices->indices;
    r->result.face_sizes = r->rules.level_count == 0 ? d->face_sizes : NULL;
    osd_inherit_links(d, &r->result);
    r->result.objects = d->objects, r->result.groups = d->groups, r->result.materials = d->materials;
}

static void *inherit(osd_refiner *r, const void *list, size_t item_bytes) {
    const osd_layer *vertices = &r->layers[OSD_VERTEX_LAYER];
    return osd_inherit_face_list(&r->run_pool, list, item_bytes, vertices->base_faces, vertices->info.face_count);
}

#define INHERIT(r, list, width) ((list) == NULL || ((list) = inherit(r, list, (width) * sizeof *(list))) != NULL)

static bool inherit_face_lists(osd_refiner *r) {
    for (osd_attribute *a = r->attributes.items; a < r->attributes.items + r->attributes.count; ++a)
        if (a->domain == OSD_DOMAIN_FACE && !INHERIT(r, a->values, a->width)) return false;
    osd_mesh_desc *d = &r->result;
    return INHERIT(r, d->face_sizes, 1) && INHERIT(r, d->objects.faces, 1) && INHERIT(r, d->groups.faces, 1) &&
           INHERIT(r, d->materials.faces, 1);
}

static osd_status run_layer(osd_refiner *r, osd_layer *layer, const osd_mesh *cage, osd_error *error) {
    if (r->desc.reference != 0) return osd_layer_run_reference(layer, cage, &r->layer_pool, error);
    if (layer->tables == NULL) OSD_TRY(osd_layer_open(layer, cage, r->desc.device, r->pool.context, error));
    OSD_TRY(osd_layer_run(layer, r->desc.device, &r->layer_pool, error));
    if (r->desc.keep_tables == 0) osd_layer_close(layer);
    return OSD_OK;
}

/* Positions and indices alone, which are known exactly, so that a hopeless job allocates nothing. */
static osd_status admit(const osd_refiner *r, const osd_mesh *cage, osd_error *error) {
    osd_request request;
    OSD_TRY(osd_request_read(cage, &r->rules, &request, error));
    const osd_counts *last = &request.counts[request.level_count];
    const bool counts = osd_request_within_limits(&request) && r->desc.attributes_only == 0;
    const bool has_holes =
        cage->desc.hole_count != 0 || cage->desc.edit_count != 0 || request.rules.boundary == OSD_BOUNDARY_NONE;
    return osd_request_admit(
        &request, r->pool.context,
        counts ? 3 * sizeof(float) * last->vertices + (has_holes ? 0 : sizeof(uint32_t) * last->corners) : 0, error);
}

static osd_status run(osd_refiner *r, const osd_mesh *cage, osd_error *error) {
    if (osd_refiner_has_tables(r, cage) == 0) {
        osd_refiner_reset(r);
        OSD_TRY(admit(r, cage, error));
    }
    drop_face_lists(r);
    OSD_TRY(osd_refiner_arrange(r, cage, error));
    for (osd_layer *layer = r->layers; layer < r->layers + r->layer_count; ++layer)
        if (layer->array_count != 0) OSD_TRY(run_layer(r, layer, cage, error));
    osd_refiner_describe(r, cage);
    if (!inherit_face_lists(r)) return OSD_NO_MEMORY(error);
    if (r->desc.attributes_only == 0) OSD_TRY(osd_inherit_tags(cage, &r->rules, &r->run_pool, &r->result, error));
    if (r->desc.keep_tables != 0)
        return r->signature.bytes != NULL || osd_signature_make(cage, &r->layer_pool, &r->signature)
                   ? OSD_OK
                   : OSD_NO_MEMORY(error);
    osd_pool_give_back(&r->layer_pool, r->layers[OSD_VERTEX_LAYER].base_faces);
    r->layers[OSD_VERTEX_LAYER].base_faces = NULL;
    return OSD_OK;
}

osd_status osd_refiner_run(osd_refiner *refiner, const osd_mesh *cage, osd_refiner_result *out, osd_error *error) {
    OSD_REQUIRE(refiner, error);
    OSD_REQUIRE(cage, error);
    OSD_REQUIRE(out, error);
    const osd_status status = run(refiner, cage, error);
    if (status != OSD_OK) {
        osd_refiner_reset(refiner);
        return status;
    }
    const osd_layer *vertices = &refiner->layers[OSD_VERTEX_LAYER];
    const osd_refiner_result result = {0, vertices->info.method, &refiner->result,
                                       refiner->desc.attributes_only == 0 ? vertices->arrays[0].refined : NULL,
                                       refiner->layers[OSD_NORMAL_LAYER].arrays[0].refined};
    return OSD_STRUCT_WRITE(osd_refiner_result, normals, &result, out, error);
}

uint32_t osd_refiner_has_tables(const osd_refiner *refiner, const osd_mesh *cage) {
    return refiner != NULL && cage != NULL && osd_signature_matches(&refiner->signature, cage);
}
