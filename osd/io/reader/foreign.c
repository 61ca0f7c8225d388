/* Formats that people will try, and that we do not read. Some are archives or have no mark, so names count too. */
#include "io/reader/contents.h"

#define EXPORT "export the mesh as OBJ or glTF"

static const struct {
    const char *name, *advice;
    const char *marks[2], *endings[4];
} formats[] = {
    {"FBX", EXPORT ", or convert it with Blender", {"Kaydara FBX Binary", "; FBX "}, {".fbx"}},
    {"Blender's .blend", "use Osier's Blender add-on, or " EXPORT, {"BLENDER-", "BLENDER_"}, {".blend", ".blend1"}},
    {"USD",
     "run 'python -m osier.usd IN -o OUT --level N', or " EXPORT,
     {"#usda ", "PXR-USDC"},
     {".usd", ".usda", ".usdc", ".usdz"}},
    {"Alembic", EXPORT, {"Ogawa"}, {".abc"}},
    {"COLLADA", EXPORT, {NULL}, {".dae"}},
    {"3MF", "export the mesh as STL or OBJ", {NULL}, {".3mf"}},
    {"3ds Max's", EXPORT, {NULL}, {".3ds", ".max"}},
    {"Maya's", EXPORT, {"//Maya ASCII"}, {".ma", ".mb"}},
    {"STEP", "export a mesh as STL or OBJ", {"ISO-10303-21"}, {".step", ".stp"}},
};

static bool is_format(const osd_source *s, size_t format) {
    for (size_t i = 0; i < OSD_COUNT_OF(formats[format].marks); ++i) {
        const char *mark = formats[format].marks[i];
        if (mark != NULL && s->size >= strlen(mark) && memcmp(s->bytes, mark, strlen(mark)) == 0) return true;
    }
    for (size_t i = 0; i < OSD_COUNT_OF(formats[format].endings); ++i)
        if (formats[format].endings[i] != NULL && osd_name_ends_in(s->name, formats[format].endings[i])) return true;
    return false;
}

osd_status osd_refuse_foreign(const osd_source *source) {
    for (size_t i = 0; i < OSD_COUNT_OF(formats); ++i)
        if (is_format(source, i))
            return OSD_FAIL_AT(source->error, OSD_ERROR_INPUT, source->name, 0, "%s files cannot be read here; %s",
                               formats[i].name, formats[i].advice);
    return OSD_OK;
}
