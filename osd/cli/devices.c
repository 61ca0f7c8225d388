/* osier devices */
#include "commands.h"

#include <inttypes.h>

static void print_device(bool json, const char *backend, uint32_t index, const osd_device_info *info) {
    if (json) {
        printf("%s{\"index\": %u, \"name\": ", index != 0 ? ", " : "", index);
        app_print_json(info->name);
        printf(", \"free_bytes\": %" PRIu64 "}", info->free_bytes);
        return;
    }
    printf("%-8s%-3u", backend, index);
    app_print_text(stdout, info->name);
    printf(", %" PRIu64 " MiB\n", info->free_bytes >> 20);
}

/* Opening a device is the one sure test of it. Returns their number, and leaves why there are no more in `error`. */
static uint32_t list_devices(app_job *job, osd_backend backend, osd_error *error) {
    for (osd_device_desc desc = {sizeof desc, backend, .index = 0};; ++desc.index) {
        osd_device *device = NULL;
        osd_device_info info = {.struct_size = sizeof info};
        const bool works = osd_device_create(job->context, &desc, &device, error) == OSD_OK &&
                           osd_device_describe(device, &info, error) == OSD_OK;
        osd_device_destroy(device);
        if (!works) return desc.index;
        print_device(job->options.json, osd_backend_name(backend), desc.index, &info);
        if (backend == OSD_BACKEND_CPU) return 1; /* which takes any number */
    }
}

osd_status cli_devices(app_job *job) {
    const bool json = job->options.json;
    for (osd_backend backend = OSD_BACKEND_CPU; osd_backend_name(backend) != NULL; ++backend) {
        osd_error why = {.status = OSD_ERROR_UNAVAILABLE};
        if (json)
            printf("%s\"%s\": {\"devices\": [", backend == OSD_BACKEND_CPU ? "{" : ", ", osd_backend_name(backend));
        const bool has_problem = list_devices(job, backend, &why) == 0 || why.status != OSD_ERROR_UNAVAILABLE;
        if (json) {
            printf("], \"problem\": ");
            has_problem ? app_print_json(why.message) : (void)printf("null");
            printf("}");
        } else if (has_problem) {
            printf("%-8s-  ", osd_backend_name(backend));
            app_print_text(stdout, why.message);
            printf("\n");
        }
    }
    if (json) printf("}\n");
    return OSD_OK;
}
