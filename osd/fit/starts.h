/* The poses that alignment starts from, and choosing among those that it reaches. */
#ifndef OSD_FIT_STARTS_H
#define OSD_FIT_STARTS_H

#include "fit/icp.h"

enum { OSD_ROTATIONS = 60 };

/* The rotations of an icosahedron, from none on. Every rotation is within 45 degrees of one. */
void osd_even_rotations(osd_quaternion rotations[OSD_ROTATIONS]);

/* The matrix's scale is taken out. False unless it rotates and scales uniformly, to 1%. */
bool osd_quaternion_of_matrix(const double matrix[16], osd_quaternion *rotation, double *scale);

#define OSD_SAME_POSE 0.1f /* poses that are less far apart count as one */

/* About how far the source's points move between two poses. */
float osd_poses_apart(const osd_pose *a, const osd_pose *b);

/* Moves up to `most` of the best poses to the front, leaving out repeats, and returns how many. Of poses that score
 * about alike, the one nearest to `initial` comes first. */
uint32_t osd_poses_choose(osd_pose *poses, uint32_t count, uint32_t most, const osd_pose *initial);

/* How far below `score`, a mean over `samples`, an equally good pose may come: 1.5% of it, and 1.5 standard errors of a
 * proportion. */
float osd_score_chance(float score, uint32_t samples);

/* Of the poses that tie with the best, the one nearest to `initial`. */
osd_pose osd_poses_nearest_tie(const osd_pose *poses, uint32_t count, uint32_t samples, const osd_pose *initial);

#endif
