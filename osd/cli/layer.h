/* One indexed layer of a refined mesh, in the stable order: its positions, its UVs or its normals. */
#ifndef OSD_CLI_LAYER_H
#define OSD_CLI_LAYER_H

#include "options.h"

typedef struct cli_layer_desc {
    osd_tables_desc tables; /* with `tangents`, the layer's values are the normals */
    osd_input cage, colours;
    bool on_gpu;
    bool base_faces; /* they are wanted */
} cli_layer_desc;

typedef struct cli_layer {
    osd_tables_info info; /* from the reference, only the counts */
    float *values, *colours;
    uint32_t *indices, *base_faces;
    struct cli_refiner *refiner; /* with --frames, the tables stay for the next */
} cli_layer;

/* Follows --backend reference. The layer is zeroed, or has a frame with the same tables. Free it in any case. */
osd_status cli_layer_make(cli_job *job, const cli_layer_desc *desc, cli_layer *layer);
void cli_layer_free(cli_layer *layer);

osd_status cli_no_memory(cli_job *job);

#endif
