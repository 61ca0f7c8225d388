/* glTF to glTF: a command works on each of the scene's meshes in turn, and all the rest of the file is kept. */
#ifndef OSD_CLI_SCENE_H
#define OSD_CLI_SCENE_H

#include "commands.h"

#include <osd/scene.h>

typedef struct cli_scene {
    osd_scene *scene;
    osd_mesh **cages; /* NULL for a mesh with no triangles */
    uint32_t count;
    uint32_t current;                  /* whose cage the job has */
    bool wants_normals;                /* for every mesh */
    uint64_t vertex_total, face_total; /* of the results so far */
} cli_scene;

/* Reads the job's input. Closing is needed even after a failure, and is harmless if it is only zeroed. */
osd_status cli_scene_open(app_job *job, cli_scene *scene);
void cli_scene_close(app_job *job, cli_scene *scene);
/* Lends the job a cage that is not NULL, and asks for normals if its mesh had any. */
osd_status cli_scene_choose(app_job *job, cli_scene *scene, uint32_t index, osd_scene_mesh_info *info);
/* Puts a result in the place of the current mesh or, for a command that has no scene open, writes the job's output. */
osd_status cli_deliver(app_job *job, cli_scene *scene, const osd_mesh_desc *result);

#endif
