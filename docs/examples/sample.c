/* Evaluates the middle of a cage's first face, and asks how the cage would raise that point. */
#include <osd/surface.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    osd_context *context = NULL;
    osd_mesh *mesh = NULL;
    osd_surface *surface = NULL;
    osd_sampler *sampler = NULL;
    osd_error error = {.message = "usage: sample CAGE.obj"};
    osd_mesh_desc cage = {.struct_size = sizeof cage};
    const osd_tables_desc rules = {.struct_size = sizeof rules};
    const osd_sampler_desc xyz = {.struct_size = sizeof xyz, .width = 3, .gradients = 1};
    int failed = count != 2 || osd_context_create(NULL, &context, &error) ||
                 osd_mesh_read(context, arguments[1], &mesh, &error) || osd_mesh_describe(mesh, &cage, &error) ||
                 osd_surface_create(context, mesh, &rules, &surface, &error) ||
                 osd_sampler_create(surface, &xyz, &sampler, &error);

    const osd_location middle = {.face = 0, .u = 0.5f, .v = 0.5f};
    const float up[3] = {0, 1, 0};
    float point[3], *pull = failed ? NULL : malloc(sizeof(float) * 3 * cage.vertex_count);
    const osd_frame frame = {.struct_size = sizeof frame, .cage = {.data = cage.positions, .length = 3}};
    const osd_batch batch = {
        .struct_size = sizeof batch, .count = 1, .locations = &middle, .value = {.data = point, .length = 3}};
    const osd_batch_gradient gradient = {.struct_size = sizeof gradient,
                                         .count = 1,
                                         .locations = &middle,
                                         .value = {.data = up, .length = 3},
                                         .cage = {.data = pull, .length = 3}};
    failed = failed || osd_sampler_load(sampler, &frame, &error) || osd_sampler_run(sampler, &batch, &error) ||
             osd_sampler_transpose(sampler, &gradient, &error);

    if (failed || pull == NULL)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("height %g, of which the first corner moves %g\n", (double)point[1],
               (double)pull[3 * cage.face_vertices[0] + 1]);
    free(pull);
    osd_sampler_destroy(sampler);
    osd_surface_destroy(surface);
    osd_mesh_destroy(mesh);
    osd_context_destroy(context);
    return failed;
}
