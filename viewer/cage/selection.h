/* Selecting in the cage. The elements of one kind, the mode, are chosen; the other two kinds follow from them. */
#ifndef OSD_VIEWER_SELECTION_H
#define OSD_VIEWER_SELECTION_H

#include "cage.h"

/* Call this after changing the chosen elements. It selects their parts, and whatever has all its parts selected. */
void view_selection_settle(view_cage *cage, view_element mode);

void view_select_all(view_cage *cage, view_element mode, bool selected);
void view_select_inverse(view_cage *cage, view_element mode);
/* These set the loop or the ring through an edge. For faces, both are the strip that the ring crosses. */
void view_select_loop(view_cage *cage, view_element mode, uint32_t edge, bool selected);
void view_select_ring(view_cage *cage, view_element mode, uint32_t edge, bool selected);
/* The same through each selected edge. This and the next are false when out of memory. */
bool view_select_through_edges(view_cage *cage, view_element mode, bool rings);
/* Selects the edges that bend by more than the angle; or for faces, spreads the selection up to those edges. */
bool view_select_by_angle(view_cage *cage, view_element mode, float degrees);
/* The mode must be the finding's element. */
void view_select_finding(view_cage *cage, view_finding_kind kind, const view_finding *finding);

#endif
