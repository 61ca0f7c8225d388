#include "io/obj/faces.h"

#include "io/text/decimal.h"

osd_word osd_obj_split(osd_word *word) {
    osd_word part = {word->begin, word->begin};
    while (part.end < word->end && *part.end != '/') ++part.end;
    word->begin = part.end < word->end ? part.end + 1 : part.end;
    return part;
}

typedef struct statement {
    const char *file;
    uint32_t line;
    osd_error *error;
} statement;

#define FAIL(s, ...) OSD_FAIL_AT((s)->error, OSD_ERROR_INPUT, (s)->file, (s)->line, __VA_ARGS__)

static osd_status read_index(const statement *s, osd_word word, uint32_t seen, const char *noun, uint32_t *out) {
    int64_t index = 0;
    if (!osd_parse_integer(word.begin, word.end, &index))
        return FAIL(s, "'%.*s' is not a %s index", OSD_SHOW(word), noun);
    if (index == 0) return FAIL(s, "the face uses %s 0, but faces count from 1", noun);
    if (index < -(int64_t)seen || index > OSD_MAX_ELEMENTS)
        return FAIL(s, "the face uses %s %.*s, but %u come before it", noun, OSD_SHOW(word), seen);
    *out = (uint32_t)(index < 0 ? seen + index : index - 1);
    return OSD_OK;
}

/* Some exporters write 0 for "none". */
static bool is_given(osd_word index) { return osd_word_size(index) != 0 && !osd_word_is(index, "0"); }

osd_status osd_obj_read_face(osd_text *text, uint32_t vertices_seen, uint32_t uvs_seen, osd_obj_faces out,
                             osd_pool *pool, osd_error *error) {
    const statement s = {text->name, text->line, error};
    uint32_t size = 0;
    bool fits = true;
    for (osd_word word; fits && osd_text_word(text, &word); ++size) {
        uint32_t vertex = 0, uv = OSD_NONE, normal = OSD_NONE;
        OSD_TRY(read_index(&s, osd_obj_split(&word), vertices_seen, "vertex", &vertex));
        const osd_word uv_word = osd_obj_split(&word);
        if (out.uvs != NULL && is_given(uv_word)) OSD_TRY(read_index(&s, uv_word, uvs_seen, "UV", &uv));
        if (out.normals != NULL && is_given(word)) OSD_TRY(read_index(&s, word, out.normals_seen, "normal", &normal));
        fits = OSD_PUSH(pool, *out.vertices, vertex) && (out.uvs == NULL || OSD_PUSH(pool, *out.uvs, uv)) &&
               (out.normals == NULL || OSD_PUSH(pool, *out.normals, normal));
    }
    if (fits && OSD_PUSH(pool, *out.sizes, size) && OSD_PUSH(pool, *out.lines, s.line)) return OSD_OK;
    return OSD_FAIL_AT(error, OSD_ERROR_MEMORY, s.file, s.line,
                       "the mesh does not fit in memory, or in the memory limit");
}
