/* Putting maps on a refined mesh: displacing it, and giving a GLB its tangents and images. */
#ifndef OSD_CLI_MAPS_H
#define OSD_CLI_MAPS_H

#include "commands.h"

/* For a vertex. Displacing holds its UV and normal twice, and a copy of those and of its position. Tangents take most
 * for the six corners of triangles that meet there. */
enum { CLI_DISPLACING_BYTES_FOR_A_VERTEX = 57, CLI_TANGENT_BYTES_FOR_A_VERTEX = 280 };

typedef struct cli_heights { /* the images of --displace */
    bool has_tiles;          /* otherwise there is one */
    uint32_t count;
    uint64_t size_bytes;
    uint32_t tiles[OSD_MAX_TILES];
    osd_height_map maps[OSD_MAX_TILES];
    osd_image *images[OSD_MAX_TILES];
} cli_heights;

/* Gives NULL without that flag. Destroy it after a failure too. */
osd_status cli_read_heights(app_job *job, cli_heights **out);
void cli_heights_destroy(cli_heights *heights);
/* Fails for a cage with no UVs. */
osd_status cli_check_map_applies(app_job *job);
/* Moves a mesh's own positions and normals, and then takes from it the normals or UVs that are not to be written. */
osd_status cli_displace(app_job *job, osd_backend backend, const cli_heights *heights, float *positions, float *normals,
                        osd_mesh_desc *mesh);
/* Writes the output, with the tangents and the images that the flags ask for. */
osd_status cli_write_mesh(app_job *job, const osd_mesh_desc *mesh);

#endif
