/* Aligns a scan to another, or with one file to itself, and prints the matrix. Link with -losier-fit -losier. */
#include <osd/fit.h>
#include <stdio.h>

int main(int argc, char **argv) {
    osd_context *context = NULL;
    osd_workspace *workspace = NULL;
    osd_scan *source = NULL, *target = NULL;
    osd_alignment pose = {.struct_size = sizeof pose};
    osd_error error = {.message = "usage: align SOURCE [TARGET]"};

    const int done = argc > 1 && osd_context_create(NULL, &context, &error) == OSD_OK &&
                     osd_workspace_create(context, NULL, &workspace, &error) == OSD_OK &&
                     osd_scan_read(context, argv[1], &source, &error) == OSD_OK &&
                     osd_scan_read(context, argv[argc - 1], &target, &error) == OSD_OK &&
                     osd_align(workspace, source, target, NULL, &pose, &error) == OSD_OK;
    for (int i = 0; done && i < 16; ++i) printf("%9.5f%c", pose.matrix[i], i % 4 == 3 ? '\n' : ' ');
    if (!done) fprintf(stderr, "%s\n", error.message);

    osd_scan_destroy(source);
    osd_scan_destroy(target);
    osd_workspace_destroy(workspace);
    osd_context_destroy(context);
    return !done;
}
