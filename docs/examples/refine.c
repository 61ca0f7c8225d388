/* Refines a tetrahedron. */
#include <osd/osd.h>
#include <stdio.h>

int main(void) {
    const float positions[] = {1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1};
    const uint32_t faces[] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    const osd_mesh_desc cage = {.struct_size = sizeof cage,
                                .vertex_count = 4,
                                .positions = positions,
                                .face_count = 4,
                                .face_size = 3,
                                .face_vertices = faces};
    const osd_tables_desc level_3 = {.struct_size = sizeof level_3, .level_count = 3};
    osd_refined *smooth = NULL;
    osd_error error;
    if (osd_subdivide(NULL, &cage, &level_3, &smooth, &error) != OSD_OK) return fputs(error.message, stderr), 1;
    printf("%u vertices, %u quads; the first x is %.3f\n", smooth->vertex_count, smooth->face_count,
           (double)smooth->positions[0]);
    osd_refined_destroy(smooth);
}
