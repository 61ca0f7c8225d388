/* Finds what each property of a PLY file means, and puts its values in the right list. */
#include "io/ply/rows.h"

#include <math.h>

typedef enum meaning { SKIPPED, POSITION, NORMAL, UV, COLOUR, ALPHA, DATA, CORNERS, STRIPS, ORIGINAL } meaning;

/* Where a property goes. */
typedef struct use {
    meaning meaning;
    uint32_t part;        /* the component; for DATA, the number among the contents' properties */
    osd_float_list *list; /* of a meaning that has a list of its own */
} use;

typedef struct reader {
    osd_ply_rows rows;
    osd_contents *out;
    osd_pool *pool;
    osd_error *error;
    bool has_vertices, has_faces;
    osd_index_list triangles, triangle_lines; /* from strips; they follow the other faces */
} reader;

/* The names that tools give to each meaning's components. The first set that an element has whole is taken. */
static const struct {
    meaning meaning;
    uint32_t width;
    const char *names[3];
} known[] = {{POSITION, 3, {"x", "y", "z"}},
             {NORMAL, 3, {"nx", "ny", "nz"}},
             {NORMAL, 3, {"normal_x", "normal_y", "normal_z"}},
             {COLOUR, 3, {"red", "green", "blue"}},
             {COLOUR, 3, {"r", "g", "b"}},
             {COLOUR, 3, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
             {ALPHA, 1, {"alpha"}},
             {ALPHA, 1, {"a"}},
             {ALPHA, 1, {"diffuse_alpha"}},
             {UV, 2, {"s", "t"}},
             {UV, 2, {"u", "v"}},
             {UV, 2, {"texture_u", "texture_v"}},
             {UV, 2, {"texture_s", "texture_t"}}};

static uint32_t width_of(meaning m) { return m == ALPHA ? 1 : m == UV ? 2 : 3; }
static bool is_list(const osd_ply_property *p) { return p->count_type != OSD_PLY_TYPES; }
static bool is_real(osd_ply_type type) { return type == OSD_PLY_FLOAT || type == OSD_PLY_DOUBLE; }

static const osd_ply_property *properties_of(const reader *r) {
    return r->rows.header.properties.items + r->rows.element->first_property;
}

/* OSD_NONE if the element has none of that name and kind. */
static uint32_t find(const reader *r, const char *name, bool list) {
    for (uint32_t k = 0; k < r->rows.element->property_count; ++k)
        if (is_list(&properties_of(r)[k]) == list && osd_word_is_any_case(properties_of(r)[k].name, name)) return k;
    return OSD_NONE;
}

/* Of faces, only colours have a meaning, and alpha has one only beside colours. */
static bool applies(const osd_contents *c, meaning m, bool of_faces) {
    if (m == ALPHA) return (of_faces ? c->face_colours : c->colours).count != 0;
    return m == COLOUR || !of_faces;
}

static osd_float_list *list_for(osd_contents *c, meaning m, bool of_faces) {
    if (m == COLOUR) return of_faces ? &c->face_colours : &c->colours;
    if (m == ALPHA) return of_faces ? &c->face_alphas : &c->alphas;
    return m == POSITION ? &c->positions : m == NORMAL ? &c->normals : &c->vertex_uvs;
}

static osd_status plan_known(reader *r, bool of_faces, use *uses) {
    const uint64_t count = r->rows.element->count;
    for (size_t i = 0; i < OSD_COUNT_OF(known); ++i) {
        osd_float_list *list = list_for(r->out, known[i].meaning, of_faces);
        uint32_t places[3] = {0}, found = 0;
        while (found < known[i].width && (places[found] = find(r, known[i].names[found], false)) != OSD_NONE) ++found;
        if (!applies(r->out, known[i].meaning, of_faces) || list->items != NULL || found != known[i].width) continue;
        if (count * found > OSD_MAX_ELEMENTS) return osd_contents_admit(r->rows.source, count);
        list->capacity = (uint32_t)count * found;
        list->count = known[i].meaning == POSITION ? 0 : list->capacity; /* positions are added one by one */
        list->items = OSD_NEW(r->pool, float, list->capacity);
        if (list->items == NULL) return OSD_NO_MEMORY(r->error);
        for (uint32_t c = 0; c < found; ++c) uses[places[c]] = (use){known[i].meaning, c, list};
    }
    return OSD_OK;
}

/* A vertex's lists have no place in a mesh, nor has anything else of an element that is neither vertices nor faces. */
static osd_status plan_rest(reader *r, osd_domain domain, bool is_kept, use *uses) {
    for (uint32_t k = 0; k < r->rows.element->property_count; ++k) {
        const osd_ply_property *p = &properties_of(r)[k];
        if (uses[k].meaning != SKIPPED) continue;
        if (!is_kept || osd_word_size(p->name) == 0 || (is_list(p) && domain == OSD_DOMAIN_VERTEX)) {
            if (!OSD_PUSH(r->pool, r->out->skipped, p->name)) return OSD_NO_MEMORY(r->error);
            continue;
        }
        uses[k] = (use){DATA, r->out->properties.count, NULL};
        const osd_property property = {p->name, .domain = is_list(p) ? OSD_DOMAIN_CORNER : domain};
        if (!OSD_PUSH(r->pool, r->out->properties, property)) return OSD_NO_MEMORY(r->error);
    }
    return OSD_OK;
}

static osd_status plan(reader *r, use *uses) {
    const osd_word name = r->rows.element->name;
    const uint32_t indices = osd_min(find(r, "vertex_indices", true), find(r, "vertex_index", true)),
                   original = find(r, "original", false);
    if (osd_word_is_any_case(name, "vertex") && !r->has_vertices) {
        r->has_vertices = true;
        OSD_TRY(plan_known(r, false, uses));
        if (r->out->positions.items == NULL)
            return OSD_FAIL_AT(r->error, OSD_ERROR_INPUT, r->rows.source->name, 0,
                               "the vertices lack a property x, y or z");
        return plan_rest(r, OSD_DOMAIN_VERTEX, true, uses);
    }
    if (osd_word_is_any_case(name, "face") && indices != OSD_NONE) {
        const bool is_first = !r->has_faces;
        r->has_faces = true, uses[indices].meaning = CORNERS;
        if (is_first) OSD_TRY(plan_known(r, true, uses));
        return plan_rest(r, OSD_DOMAIN_FACE, is_first, uses);
    }
    if (osd_word_is_any_case(name, "tristrips") && indices != OSD_NONE)
        uses[indices].meaning = STRIPS;
    else if (osd_word_is(name, OSD_PLY_COPIES) && original != OSD_NONE)
        uses[original].meaning = ORIGINAL;
    else if (OSD_PUSH(r->pool, r->out->skipped, name))
        return OSD_OK;
    else
        return OSD_NO_MEMORY(r->error);
    return plan_rest(r, OSD_DOMAIN_FACE, false, uses);
}

/* ---- Rows ---- */

static bool add_data(reader *r, const osd_ply_property *p, use u, double value) {
    osd_property *property = &r->out->properties.items[u.part];
    property->is_rounded =
        property->is_rounded || (!is_real(p->type) && (double)(float)value != value && value == floor(value));
    return OSD_PUSH(r->pool, property->values, (float)value);
}

static osd_status add_index(reader *r, const osd_ply_property *p, double value, osd_index_list *list) {
    if (!(value >= 0 && value <= UINT32_MAX && value == floor(value)))
        return osd_ply_row_fail(&r->rows, "an index is negative or not whole, in ", p->name);
    return OSD_PUSH(r->pool, *list, (uint32_t)value) ? OSD_OK : OSD_NO_MEMORY(r->error);
}

static bool add_line(reader *r, osd_index_list *lines) {
    return r->rows.header.binary || OSD_PUSH(r->pool, *lines, r->rows.rest.line);
}

/* Each vertex makes a triangle with the two before it, and every other one is turned over. -1 ends a strip. Triangles
 * that repeat a vertex only stitch strips together. */
static osd_status read_strips(reader *r, const osd_ply_property *p, uint32_t count) {
    double ring[3] = {0};
    for (uint32_t i = 0, length = 0; i < count; ++i) {
        ring[0] = ring[1], ring[1] = ring[2];
        OSD_TRY(osd_ply_number(&r->rows, p->type, &ring[2]));
        length = ring[2] == -1 || ring[2] == UINT32_MAX ? 0 : length + 1;
        if (length < 3 || ring[0] == ring[1] || ring[1] == ring[2] || ring[0] == ring[2]) continue;
        const double corners[] = {ring[length % 2 == 0], ring[length % 2], ring[2]};
        for (uint32_t c = 0; c < 3; ++c) OSD_TRY(add_index(r, p, corners[c], &r->triangles));
        if (!add_line(r, &r->triangle_lines)) return OSD_NO_MEMORY(r->error);
    }
    return OSD_OK;
}

/* `*count` gets its length. Some files name a list that their rows end without. */
static osd_status read_list(reader *r, const osd_ply_property *p, use u, uint32_t *count) {
    double length = 0, value = 0;
    if (u.meaning == CORNERS || !osd_ply_row_is_spent(&r->rows))
        OSD_TRY(osd_ply_number(&r->rows, p->count_type, &length));
    if (!(length >= 0 && length <= (double)(r->rows.rest.end - r->rows.rest.at) && length <= OSD_MAX_ELEMENTS))
        return osd_ply_row_fail(&r->rows, "the rest of the file cannot hold the length of its ", p->name);
    *count = (uint32_t)length;
    if (u.meaning == STRIPS) return read_strips(r, p, *count);
    if (u.meaning == CORNERS && !(OSD_PUSH(r->pool, r->out->face_sizes, *count) && add_line(r, &r->out->face_lines)))
        return OSD_NO_MEMORY(r->error);
    for (uint32_t i = 0; i < *count; ++i) {
        OSD_TRY(osd_ply_number(&r->rows, p->type, &value));
        if (u.meaning == CORNERS) OSD_TRY(add_index(r, p, value, &r->out->face_vertices));
        if (u.meaning == DATA && !add_data(r, p, u, value)) return OSD_NO_MEMORY(r->error);
    }
    return OSD_OK;
}

/* After a face's row. The first list that is not empty sets the width, and a face with an empty one gets zeros. */
static bool align_list(reader *r, osd_property *list, uint32_t length) {
    const uint32_t size = r->out->face_sizes.items[r->out->face_sizes.count - 1];
    if (length == 0 || list->width == OSD_NONE) return true;
    if (list->width == 0 && size != 0) list->width = length / size;
    if ((uint64_t)list->width * size != length || list->width > OSD_MAX_WIDTH) list->width = OSD_NONE;
    if (list->width == OSD_NONE) return true;
    const uint64_t missing = (uint64_t)list->width * r->out->face_vertices.count - list->values.count;
    if (missing == 0) return true;
    if (!OSD_RESERVE(r->pool, list->values, missing)) return false;
    float *latest = list->values.items + list->values.count - length;
    memmove(latest + missing, latest, length * sizeof *latest);
    memset(latest, 0, (size_t)missing * sizeof *latest);
    list->values.count += (uint32_t)missing;
    return true;
}

/* `lengths` has room for each property. */
static osd_status read_row(reader *r, const use *uses, uint32_t *lengths) {
    const osd_ply_property *properties = properties_of(r);
    const uint32_t count = r->rows.element->property_count;
    double position[3] = {0}, value = 0;
    bool has_position = false, has_data_lists = false;
    for (uint32_t k = 0; k < count; ++k) {
        const use u = uses[k];
        if (is_list(&properties[k])) {
            OSD_TRY(read_list(r, &properties[k], u, &lengths[k]));
            has_data_lists = has_data_lists || u.meaning == DATA;
            continue;
        }
        OSD_TRY(osd_ply_number(&r->rows, properties[k].type, &value));
        if (u.meaning == POSITION)
            position[u.part] = value, has_position = true;
        else if (u.list != NULL)
            u.list->items[r->rows.index * width_of(u.meaning) + u.part] = (float)value;
        else if (u.meaning == ORIGINAL)
            OSD_TRY(add_index(r, &properties[k], value, &r->out->originals));
        else if (u.meaning == DATA && !add_data(r, &properties[k], u, value))
            return OSD_NO_MEMORY(r->error);
    }
    for (uint32_t k = 0; has_data_lists && k < count; ++k)
        if (uses[k].meaning == DATA && !align_list(r, &r->out->properties.items[uses[k].part], lengths[k]))
            return OSD_NO_MEMORY(r->error);
    if (has_position && !(osd_contents_add_point(r->out, r->pool, position) && add_line(r, &r->out->vertex_lines)))
        return OSD_NO_MEMORY(r->error);
    return osd_ply_row_end(&r->rows);
}

/* Integers run to 255, or in 16 bits to 65535. Floats should run to 1, but often do not. */
static void normalise(osd_float_list colours, osd_ply_type type) {
    if (is_real(type)) osd_colours_normalise(colours);
    for (uint32_t i = 0; !is_real(type) && i < colours.count; ++i)
        colours.items[i] /= type == OSD_PLY_UINT16 ? 65535.0f : 255.0f;
}

static osd_status read_element(reader *r) {
    const osd_ply_element *element = r->rows.element;
    use *uses = OSD_NEW_ZEROED(r->pool, use, element->property_count);
    uint32_t *lengths = OSD_NEW_ZEROED(r->pool, uint32_t, element->property_count);
    if (uses == NULL || lengths == NULL) return OSD_NO_MEMORY(r->error);
    OSD_TRY(plan(r, uses));
    for (r->rows.index = 0; r->rows.index < element->count; ++r->rows.index) OSD_TRY(read_row(r, uses, lengths));
    for (uint32_t k = 0; k < element->property_count; ++k)
        if ((uses[k].meaning == COLOUR || uses[k].meaning == ALPHA) && uses[k].part == 0 && uses[k].list != NULL)
            normalise(*uses[k].list, properties_of(r)[k].type);
    return OSD_OK;
}

static bool add_triangles(reader *r) {
    for (uint32_t i = 0; i < r->triangles.count; ++i)
        if (!OSD_PUSH(r->pool, r->out->face_vertices, r->triangles.items[i]) ||
            (i % 3 == 0 && !OSD_PUSH(r->pool, r->out->face_sizes, 3)) ||
            (i < r->triangle_lines.count && !OSD_PUSH(r->pool, r->out->face_lines, r->triangle_lines.items[i])))
            return false;
    return true;
}

osd_status osd_ply_read(const osd_source *source, osd_contents *out) {
    reader r = {.rows = {.source = source}, .out = out, .pool = source->pool, .error = source->error};
    *out = (osd_contents){0};
    OSD_TRY(osd_ply_header_read(source, &r.rows.header, out));
    r.rows.rest = r.rows.header.body;
    for (uint32_t i = 0; i < r.rows.header.elements.count; ++i) {
        r.rows.element = &r.rows.header.elements.items[i];
        if (r.rows.element->property_count != 0 && r.rows.element->count != 0) OSD_TRY(read_element(&r));
    }
    OSD_TRY(osd_ply_rows_finish(&r.rows));
    return add_triangles(&r) ? OSD_OK : OSD_NO_MEMORY(r.error);
}
