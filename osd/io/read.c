/* Reads a mesh from a file of any format, which its contents tell. */
#include "io/file/file.h"
#include "io/off/off.h"
#include "io/ply/ply.h"
#include "io/reader/reader.h"
#include "io/stl/stl.h"

static osd_status read_ply(const osd_reading *r, osd_mesh **out) { return osd_read_cage(r, osd_ply_read, false, out); }
static osd_status read_off(const osd_reading *r, osd_mesh **out) { return osd_read_cage(r, osd_off_read, false, out); }
static osd_status read_stl(const osd_reading *r, osd_mesh **out) { return osd_read_cage(r, osd_stl_read, true, out); }

static const osd_format_reader ply_reader = {osd_is_ply, read_ply, .welds = false},
                               off_reader = {osd_is_off, read_off, .welds = false},
                               stl_reader = {osd_is_stl, read_stl, .welds = true};

/* Whatever none of these recognises is taken for OBJ, which has no mark of its own. */
static const osd_format_reader *const readers[] = {&stl_reader, &ply_reader, &off_reader, &osd_gltf_reader};

static const osd_format_reader *reader_for(const char *bytes, size_t size) {
    for (size_t i = 0; i < OSD_COUNT_OF(readers); ++i)
        if (readers[i]->recognises(bytes, size)) return readers[i];
    return &osd_obj_reader;
}

static osd_status read_with(osd_reading *r, const osd_format_reader *reader, osd_mesh **out) {
    if (r->bytes == NULL) {
        OSD_TRY(osd_file_read(r->path, r->pool, &r->bytes, &r->size, r->error));
        OSD_TRY(osd_file_folder(r->path, r->pool, &r->folder, r->error));
    }
    if (reader == NULL)
        reader = osd_is_damaged_stl(r->path, r->bytes, r->size) ? &stl_reader : reader_for(r->bytes, r->size);
    if (reader == &osd_obj_reader)
        OSD_TRY(osd_refuse_foreign(&(osd_source){r->path, r->bytes, r->size, r->pool, r->error}));
    if (reader->welds && r->options.weld == OSD_WELD_DEFAULT) r->options.weld = OSD_WELD_ON;
    r->options.weld_groups = r->options.smoothing_groups = NULL;
    return reader->read(r, out);
}

/* `bytes` is NULL to read them from the path, and `reader` is NULL for any format. */
static osd_status read_file(osd_context *context, const char *path, const char *bytes, size_t size,
                            const osd_prepare_desc *options, const osd_format_reader *reader, osd_mesh **out,
                            osd_error *error) {
    OSD_REQUIRE(out, error);
    *out = NULL;
    OSD_REQUIRE(context, error);
    OSD_REQUIRE(path, error);
    osd_pool pool = {.context = context};
    osd_reading reading = {path, NULL, bytes, size, .pool = &pool, .error = error};
    OSD_TRY(osd_prepare_desc_read(options, &reading.options, error));
    const osd_status status = read_with(&reading, reader, out);
    osd_pool_free(pool);
    return status;
}

osd_status osd_mesh_read_prepared(osd_context *context, const char *path, const osd_prepare_desc *desc, osd_mesh **out,
                                  osd_error *error) {
    return read_file(context, path, NULL, 0, desc, NULL, out, error);
}

osd_status osd_mesh_read(osd_context *context, const char *path, osd_mesh **out, osd_error *error) {
    return read_file(context, path, NULL, 0, NULL, NULL, out, error);
}

osd_status osd_mesh_read_obj(osd_context *context, const char *path, osd_mesh **out, osd_error *error) {
    return read_file(context, path, NULL, 0, NULL, &osd_obj_reader, out, error);
}

osd_status osd_mesh_parse(osd_context *context, const char *name, const char *bytes, size_t size,
                          const osd_prepare_desc *desc, osd_mesh **out, osd_error *error) {
    if (out != NULL) *out = NULL;
    OSD_REQUIRE(bytes, error);
    return read_file(context, name, bytes, size, desc, NULL, out, error);
}

uint32_t osd_bytes_are_obj(const char *bytes, size_t size) {
    return bytes != NULL && reader_for(bytes, size) == &osd_obj_reader;
}
