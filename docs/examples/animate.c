/* Builds tables once, and refines frames with them. */
#include <osd/osd.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    osd_context *context = NULL;
    osd_mesh *mesh = NULL;
    osd_tables *tables = NULL;
    osd_evaluator *evaluator = NULL;
    osd_error error = {.message = "usage: animate CAGE.obj"};
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    osd_tables_info info = {.struct_size = sizeof info};
    const osd_tables_desc level_4 = {.struct_size = sizeof level_4, .level_count = 4};
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .vertex_width = 3};

    /* Once for a topology. OSD_OK is 0, so the first failure ends the chain. */
    int failed = count != 2 || osd_context_create(NULL, &context, &error) ||
                 osd_mesh_read_obj(context, arguments[1], &mesh, &error) || osd_mesh_describe(mesh, &cage, &error) ||
                 osd_tables_create(context, mesh, &level_4, &tables, &error) ||
                 osd_tables_describe(tables, &info, &error) || osd_evaluator_create(tables, &xyz, &evaluator, &error);

    /* Every frame. */
    float *refined = failed ? NULL : malloc(sizeof(float) * 3 * info.vertex_count);
    const osd_frame frame = {.struct_size = sizeof frame,
                             .cage = {.data = cage.positions, .length = 3},
                             .refined = {.data = refined, .length = 3}};
    failed = failed || osd_evaluator_run(evaluator, &frame, &error);

    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%u vertices\n", info.vertex_count);
    free(refined);
    osd_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    osd_context_destroy(context);
    return failed;
}
