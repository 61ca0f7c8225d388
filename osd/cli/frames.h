/* Files that are the frames of a shot. */
#ifndef OSD_CLI_FRAMES_H
#define OSD_CLI_FRAMES_H

#include <osd/osd.h>
#include <stdbool.h>

enum { CLI_PATH = 4096 };

/* Puts the number in place of the path's last %d, %04d or ####, or failing those its name's last digits. False if it
 * has none. */
bool cli_frame_path(const char *path, uint32_t number, char out[CLI_PATH]);

bool cli_same_faces(const osd_mesh_desc *a, const osd_mesh_desc *b);
/* Whether tables that were built for one serve the other. */
bool cli_same_tables(const osd_mesh_desc *a, const osd_mesh_desc *b);

#endif
