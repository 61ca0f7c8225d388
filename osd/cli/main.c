#include "app/help.h"
#include "app/run.h"
#include "commands.h"

#include <string.h>

#define PROGRAM "osier "
#define ABOUT "Osier evaluates subdivision surfaces on the CPU and on GPUs."

static const app_command commands[] = {
    {PROGRAM "subdivide", "IN -o OUT.{obj,ply,stl,glb,gltf} [options]",
     "Subdivide an OBJ, PLY, STL, OFF or glTF cage, with its UVs, colours and names.\n"
     "From glTF to glTF, the whole scene is kept, with its skins and morph targets.\n"
     "Vertices come in the stable order. Options override the file's tags. The output\n"
     "appears whole or not at all.\n\n"
     "Example: osier subdivide meshes/pawn.obj --level 4 --limit --normals -o pawn.glb\n"
     "\nA shot: osier subdivide walk.%04d.obj --frames 1-240 -o smooth.%04d.ply",
     APP_ONE_CAGE,
     APP_FLAGS(APP_OUTPUT, APP_RULES, APP_SHADING, APP_MACHINE, APP_METHOD, APP_FRAMES, APP_SKIP_EXISTING, APP_MAPPING),
     cli_subdivide, .roles = {"cage"}},
    {PROGRAM "tessellate", "IN -o OUT.{obj,ply,stl,glb,gltf} [options]",
     "Triangulate a cage's limit surface to a tolerance, with no cracks.\n"
     "Each face gets the triangles that it needs. Give one of --tolerance, --edge-length\n"
     "and --pixels; the last takes a camera, whose y is up.\n\n"
     "Example: osier tessellate meshes/pawn.obj --tolerance 0.01% --normals -o pawn.glb",
     APP_ONE_CAGE,
     APP_FLAGS(APP_OUTPUT, APP_TOLERANCE, APP_EDGE_LENGTH, APP_PIXELS, APP_EYE, APP_TARGET, APP_FOV, APP_CAMERA_SIZE,
               APP_MAX_TRIANGLES, APP_SURFACE_RULES, APP_NORMALS, APP_UV_INTERPOLATION, APP_NO_UVS, APP_MACHINE,
               APP_MAPPING, APP_JSON),
     cli_tessellate, .roles = {"cage"}},
    {PROGRAM "info", "IN [options]",
     "Show a cage's counts, valences, creases and defects.\n"
     "It also gives the size at a level, and the memory that subdividing would need.",
     APP_ONE_CAGE, APP_FLAGS(APP_RULES, APP_SHADING, APP_METHOD, APP_BACKEND, APP_THREADS, APP_MAX_MEMORY, APP_JSON),
     cli_info, .roles = {"cage"}},
    {PROGRAM "tables", "IN [options]",
     "Print the level tables and edit lists.\n"
     "These are F_ITa, F_IT, E_IT, E_W, V_ITa, V_IT and V_W for each level up to --level.\n"
     "Indices count from 0, in the evaluation order of --method levels.",
     APP_ONE_CAGE, APP_FLAGS(APP_RULES, APP_THREADS, APP_MAX_MEMORY, APP_JSON), cli_tables, .roles = {"cage"}},
    {PROGRAM "align", "SOURCE TARGET [-o OUT] [options]",
     "Find the pose that puts a scan on a cloud, a mesh or a cage's surface.\n"
     "Scans are any mesh file, XYZ, PTS or PTX. It prints the matrix, which takes a\n"
     "source point, as a column, onto the target. Without --initial it searches from many\n"
     "starts.\n\n"
     "Example: osier align scan.ply cage.obj --surface -o aligned.ply",
     APP_TWO_FILES,
     APP_FLAGS(APP_MOVED_OUTPUT, APP_SURFACE, APP_METRIC, APP_SCALE, APP_INITIAL, APP_SAMPLES, APP_SURFACE_RULES,
               APP_MACHINE, APP_JSON),
     cli_align, .roles = {"source", "target"}},
    {PROGRAM "fit", "SCAN CAGE -o OUT.obj [options]",
     "Move a cage's vertices so that its limit surface matches an aligned scan.\n"
     "A table or floor in the scan is left out. A fit that makes the cage worse fails.\n\n"
     "Example: osier fit aligned.ply cage.obj -o fitted.obj",
     APP_TWO_FILES,
     APP_FLAGS(APP_CAGE_OUTPUT, APP_POSE, APP_SMOOTHNESS, APP_ITERATIONS, APP_ALLOW_FOLDS, APP_SURFACE_RULES,
               APP_MACHINE, APP_JSON),
     cli_fit, .roles = {"scan", "cage"}},
    {PROGRAM "bake", "SCAN CAGE [--normal OUT] [--displacement OUT] [--colour OUT] [options]",
     "Bake an aligned scan's detail into maps over the cage's UVs.\n"
     "<UDIM> in the maps' names gives an image for each tile. For an engine, give the level\n"
     "of the mesh that it will draw with --tangent-level.\n\n"
     "Example: osier bake aligned.ply fitted.obj --normal n.dds --displacement d.png",
     APP_TWO_FILES,
     APP_FLAGS(APP_NORMAL_OUTPUT, APP_DISPLACEMENT_OUTPUT, APP_COLOUR_OUTPUT, APP_TANGENT_LEVEL, APP_POSE, APP_SRGB,
               APP_MAP_SIZE, APP_PADDING, APP_REACH, APP_GREEN, APP_NORMAL_FORMAT, APP_QUALITY, APP_NO_MIPS,
               APP_SURFACE_RULES, APP_UV_INTERPOLATION, APP_MACHINE, APP_JSON),
     cli_bake, .roles = {"scan", "cage"}},
    {PROGRAM "compress", "IN -o OUT.dds --format F [options]",
     "Compress a PNG, JPEG, TGA or PPM image to DDS, with mipmaps.\n\n"
     "Example: osier compress wood.png -o wood.dds --format bc1",
     APP_ONE_FILE,
     APP_FLAGS(APP_DDS_OUTPUT, APP_FORMAT, APP_QUALITY, APP_NO_MIPS, APP_CONTENT, APP_SRGB, APP_WEIGHTS,
               APP_WEIGH_BY_ALPHA, APP_MACHINE, APP_JSON),
     cli_compress, .roles = {"image"}},
    {PROGRAM "decompress", "IN.dds -o OUT.png [options]", "Decode a block-compressed DDS file to PNG.", APP_ONE_FILE,
     APP_FLAGS(APP_PNG_OUTPUT, APP_MIP, APP_MACHINE), cli_decompress, .roles = {"texture"}},
    {PROGRAM "devices", "[options]",
     "List the devices that each backend can use, or why it has none.\n"
     "Their numbers are those for --device.",
     APP_NO_FILE, APP_FLAGS(APP_JSON), .run = cli_devices},
};
static const app_command *const commands_end = commands + sizeof commands / sizeof *commands;

static const char *short_name(const app_command *command) { return command->name + strlen(PROGRAM); }

static void print_overview(FILE *stream) {
    fprintf(stream, ABOUT "\n\n"
                          "Usage: osier COMMAND [options]\n\nCommands:\n");
    for (const app_command *command = commands; command < commands_end; ++command)
        fprintf(stream, "  %-12s%.*s\n", short_name(command), (int)strcspn(command->about, "\n"), command->about);
    fprintf(stream, "\n'osier COMMAND --help' lists a command's options; 'osier --version' gives the version.\n");
}

int main(int count, char **arguments) {
    arguments = app_system_start(&count, arguments);
    if (arguments == NULL) return APP_FAILED;
    if (count < 2) {
        print_overview(stderr);
        return APP_BAD_USAGE;
    }
    const char *word = arguments[1];
    for (const app_command *command = commands; command < commands_end; ++command)
        if (strcmp(word, short_name(command)) == 0) return (int)app_main(command, count - 2, arguments + 2);
    if (app_print_reference(word, "osier", ABOUT, commands, (size_t)(commands_end - commands))) return APP_DONE;
    if (strcmp(word, "--version") == 0) {
        printf("osier %s\n", osd_version());
        return APP_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return APP_DONE;
    }
    fprintf(stderr, "osier: unknown command '");
    app_print_text(stderr, word);
    fprintf(stderr, "'\nTry 'osier --help'.\n");
    return APP_BAD_USAGE;
}
