file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c topology/*.c tables/*.c surface/*.c cpu/*.c io/*.c)
add_library(osier_core OBJECT ${sources})
target_include_directories(osier_core PUBLIC . include)
