/* What the formats share. Threads encode a batch of chunks side by side, and the chunks go out in order. */
#ifndef OSD_IO_WRITER_WRITER_H
#define OSD_IO_WRITER_WRITER_H

#include "base/interner.h"
#include "io/file/base64.h"
#include "mesh/mesh.h"
#include "mesh/whole_vertices.h"

typedef struct osd_chunk {
    uint32_t begin, end;   /* rows or faces */
    uint64_t first_corner; /* of face `begin` */
    char *bytes;
    size_t size;
} osd_chunk;

/* Returns the end of what it wrote to the chunk's bytes. A row may take OSD_ROW_BYTES, and a face OSD_CORNER_BYTES for
 * each corner; both may take 4 more for each float, and for the count, of each attribute that has no fields. */
typedef char *osd_encoder(const void *source, const osd_chunk *chunk);
enum { OSD_ROW_BYTES = 144, OSD_CORNER_BYTES = 36, OSD_MOST_CHUNKS = 16 };

typedef struct osd_writer {
    const osd_mesh_desc *mesh; /* checked */
    osd_attributes attributes;
    uint64_t corner_count;
    uint32_t largest_face, more_corner_bytes;
    osd_pool *pool;
    osd_error *error;
    osd_draft draft;
    osd_base64 *base64; /* if it is not NULL, all that is written goes through it */
    char *pending;      /* small pieces wait here */
    size_t pending_size;
    uint64_t items_done; /* rows and faces */
    uint32_t chunk_count, chunk_rows, chunk_corners;
    uint64_t chunk_bytes;
    osd_chunk chunks[OSD_MOST_CHUNKS];
} osd_writer;

/* Sizes the chunks, and returns the memory that they and the pending bytes take. */
uint64_t osd_writer_size_chunks(osd_writer *writer, const osd_context *context);
/* Opens the draft, runs `contents`, and puts the file in place if that succeeds. */
osd_status osd_writer_run(osd_writer *writer, const char *path, osd_status (*contents)(osd_writer *writer));

osd_status osd_write_bytes(osd_writer *writer, const char *bytes, size_t size);
/* Passes on the small pieces that wait. */
osd_status osd_writer_flush(osd_writer *writer);
osd_status osd_write_text(osd_writer *writer, const char *format, ...) OSD_PRINTF(2, 3); /* under 256 bytes */
/* Ends a line with a name. What could end the line early, or join it to the next, becomes '_'. */
osd_status osd_write_name(osd_writer *writer, const char *name);
/* The same without the line's end. */
osd_status osd_write_text_of_name(osd_writer *writer, const char *name);
osd_status osd_write_rows(osd_writer *writer, uint32_t count, osd_encoder *encode, const void *source);
/* Writes faces [begin, end), and moves `*corner` past them. */
osd_status osd_write_faces(osd_writer *writer, uint32_t begin, uint32_t end, uint64_t *corner, osd_encoder *encode,
                           const void *source);

/* What to put before a name that starts from `folder`, so that it starts from the output's. "" if that is NULL. */
osd_status osd_writer_way_to(osd_writer *writer, const char *folder, const char **way);
/* Writes the name of another file, or a list of material libraries, after that way if it is relative. */
osd_status osd_write_link(osd_writer *writer, const char *way, const char *names);
/* A line for each of the mesh's links. */
osd_status osd_write_links(osd_writer *writer, const char *keyword, const char *const *names, uint64_t count);

/* For a format of triangles: refuses a polygon that would take too long to cut. */
osd_status osd_writer_check_polygons(const osd_writer *writer);

osd_status osd_write_float(osd_writer *writer, float value); /* as text */
/* The OBJ tags of the scheme and its rules. One that has its default value is written only with `defaults`. */
osd_status osd_write_rules(osd_writer *w, const osd_mesh_desc *d, bool defaults, const char *line_end);
/* The OBJ tags of creases and sharp vertices. */
osd_status osd_write_sharpness(osd_writer *w, const osd_mesh_desc *d, const char *line_end);

/* Little-endian. */
static inline char *osd_put_word(char *out, uint32_t word) {
    for (uint32_t i = 0; i < 4; ++i) out[i] = (char)(word >> 8 * i & 0xFF);
    return out + 4;
}

char *osd_put_floats(char *out, const float *values, uint32_t count);

/* A face's object, group and material. */
typedef struct osd_face_names {
    uint32_t of[3];
} osd_face_names;

osd_face_names osd_names_of_face(const osd_mesh_desc *mesh, uint32_t face);
/* The first face after `face` whose names differ. */
uint32_t osd_end_of_names(const osd_mesh_desc *mesh, uint32_t face);

/* An attribute as a column of whole vertices. */
typedef struct osd_vertex_column {
    const osd_attribute *attribute;
    uint32_t channel; /* OSD_NONE for an attribute of vertices */
} osd_vertex_column;

typedef struct osd_vertex_table {
    osd_whole_vertices whole;
    osd_vertex_column *columns;
    uint32_t column_count;
} osd_vertex_table;

/* Lists the attributes of vertices and, if `split`, those of corners, for which vertices are then copied. */
osd_status osd_vertex_table_make(osd_writer *writer, bool split, osd_vertex_table *out);
/* The memory that splitting takes, and in `vertex_count` how many whole vertices there are at most. */
uint64_t osd_vertex_table_bytes(const osd_writer *writer, uint64_t *vertex_count);

/* At a vertex that no face uses, a normal is along z, and any other value at corners is 0. */
static inline const float *osd_column_value(const osd_vertex_table *t, const osd_vertex_column *column,
                                            uint32_t index) {
    static const float up[OSD_MAX_WIDTH] = {0, 0, 1}, zeros[OSD_MAX_WIDTH] = {0};
    const osd_attribute *a = column->attribute;
    const uint32_t value = column->channel == OSD_NONE ? osd_whole_position(&t->whole, index)
                                                       : osd_whole_value(&t->whole, index, column->channel);
    if (value != OSD_NONE) return a->values + (size_t)value * a->width;
    return osd_attribute_is(a, OSD_NORMAL) ? up : zeros;
}

enum { OSD_IDENTIFIER_BYTES = 96 };

/* Makes a name of letters, digits and underscores that is not yet in `used`, and adds it. A `part` other than OSD_NONE
 * goes on its end. False when out of memory. */
bool osd_identifier_make(osd_interner *used, osd_pool *pool, const char *name, uint32_t part,
                         char out[OSD_IDENTIFIER_BYTES]);

/* A format that can be written. */
typedef struct osd_format_writer {
    osd_status (*write)(osd_writer *writer);
    /* From counts alone: gives the memory that `write` takes, or fails if the format cannot hold the mesh. It is NULL
     * for a format that takes none and holds any. */
    osd_status (*forecast)(const osd_writer *writer, uint64_t *bytes);
    uint32_t more_corner_bytes; /* that its encoders take, beyond OSD_CORNER_BYTES; a multiple of 4 */
} osd_format_writer;

extern const osd_format_writer osd_obj_writer, osd_ply_writer, osd_glb_writer, osd_gltf_writer, osd_stl_writer;

#endif
