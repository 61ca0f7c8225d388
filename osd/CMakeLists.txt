add_library(osier_core OBJECT
    base/context.c base/error.c base/frame.c base/interner.c base/pool.c base/system.c base/workers.c
    topology/cage.c topology/mesh.c topology/mesh_check.c topology/patch.c topology/refine.c topology/request.c
    topology/sharpness.c topology/topology.c
    tables/edits.c tables/leap_detour.c tables/leap_kinds.c tables/leap_matrices.c tables/leap_tiles.c
    tables/level_apply.c tables/level_build.c tables/numbering.c tables/plan.c tables/queries.c tables/stencil.c
    tables/tables.c tables/visibility.c
    cpu/evaluator.c cpu/leap.c
    cpu/reference/plain_cage.c cpu/reference/plain_order.c cpu/reference/plain_subdivide.c cpu/reference/reference.c
    io/decimal.c io/file.c io/obj_read.c io/obj_tags.c io/words.c io/write.c)
target_include_directories(osier_core PUBLIC . include)
