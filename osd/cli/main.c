#include "commands.h"
#include "help.h"

#include <string.h>

#define PROGRAM "osier "
#define ABOUT "Osier evaluates subdivision surfaces on the CPU and on NVIDIA GPUs."

static const cli_command commands[] = {
    {PROGRAM "subdivide", "IN -o OUT.{obj,ply,glb} [options]",
     "Subdivide an OBJ or PLY cage, with its UVs, colours and names.\n"
     "Vertices come in the stable order. Options override the file's tags. The output\n"
     "appears whole or not at all.\n\n"
     "Example: osier subdivide meshes/pawn.obj --level 4 --limit --normals -o pawn.glb\n"
     "\nA shot: osier subdivide walk.%04d.obj --frames 1-240 -o smooth.%04d.ply",
     CLI_ONE_CAGE,
     CLI_FLAGS(CLI_OUTPUT, CLI_RULES, CLI_SHADING, CLI_MACHINE, CLI_METHOD, CLI_FRAMES, CLI_SKIP_EXISTING, CLI_DISPLACE,
               CLI_RANGE),
     cli_subdivide},
    {PROGRAM "info", "IN [options]",
     "Show a cage's counts, valences, creases and defects.\n"
     "It also gives the size at a level, and the memory that subdividing would need.",
     CLI_ONE_CAGE, CLI_FLAGS(CLI_RULES, CLI_SHADING, CLI_METHOD, CLI_MAX_MEMORY, CLI_JSON), cli_info},
    {PROGRAM "tables", "IN [options]",
     "Print the level tables and edit lists.\n"
     "These are F_ITa, F_IT, E_IT, E_W, V_ITa, V_IT and V_W for each level up to --level.\n"
     "Indices count from 0, in the evaluation order of --method levels.",
     CLI_ONE_CAGE, CLI_FLAGS(CLI_RULES, CLI_THREADS, CLI_MAX_MEMORY, CLI_JSON), cli_tables},
    {PROGRAM "align", "SOURCE TARGET [-o OUT] [options]",
     "Find the pose that puts a scan on a cloud, a mesh or a cage's surface.\n"
     "Scans are PLY, OBJ or XYZ. It prints the matrix, which takes a source point, as a\n"
     "column, onto the target. Without --initial it searches from many starts.\n\n"
     "Example: osier align scan.ply cage.obj --surface -o aligned.ply",
     CLI_TWO_FILES,
     CLI_FLAGS(CLI_MOVED_OUTPUT, CLI_SURFACE, CLI_METRIC, CLI_SCALE, CLI_INITIAL, CLI_SAMPLES, CLI_SURFACE_RULES,
               CLI_MACHINE, CLI_JSON),
     cli_align},
    {PROGRAM "fit", "SCAN CAGE -o OUT.obj [options]",
     "Move a cage's vertices so that its limit surface matches an aligned scan.\n"
     "Nothing else in an OBJ cage changes.\n\n"
     "Example: osier fit aligned.ply cage.obj -o fitted.obj",
     CLI_TWO_FILES,
     CLI_FLAGS(CLI_CAGE_OUTPUT, CLI_SMOOTHNESS, CLI_ITERATIONS, CLI_SURFACE_RULES, CLI_MACHINE, CLI_JSON), cli_fit},
    {PROGRAM "bake", "SCAN CAGE [--normal OUT] [--displacement OUT] [options]",
     "Bake an aligned scan's detail into maps over the cage's UVs.\n\n"
     "Example: osier bake aligned.ply fitted.obj --normal n.dds --displacement d.png",
     CLI_TWO_FILES,
     CLI_FLAGS(CLI_NORMAL_OUTPUT, CLI_DISPLACEMENT_OUTPUT, CLI_MAP_SIZE, CLI_PADDING, CLI_REACH, CLI_GREEN,
               CLI_NORMAL_FORMAT, CLI_QUALITY, CLI_NO_MIPS, CLI_SURFACE_RULES, CLI_UV_INTERPOLATION, CLI_MACHINE,
               CLI_JSON),
     cli_bake},
    {PROGRAM "compress", "IN -o OUT.dds --format F [options]",
     "Compress a PNG, JPEG, TGA or PPM image to DDS, with mipmaps.\n\n"
     "Example: osier compress wood.png -o wood.dds --format bc1",
     CLI_ONE_FILE,
     CLI_FLAGS(CLI_DDS_OUTPUT, CLI_FORMAT, CLI_QUALITY, CLI_NO_MIPS, CLI_CONTENT, CLI_WEIGHTS, CLI_WEIGH_BY_ALPHA,
               CLI_MACHINE, CLI_JSON),
     cli_compress},
    {PROGRAM "decompress", "IN.dds -o OUT.png [options]", "Decode a block-compressed DDS file to PNG.", CLI_ONE_FILE,
     CLI_FLAGS(CLI_PNG_OUTPUT, CLI_MIP, CLI_MACHINE), cli_decompress},
};
static const cli_command *const commands_end = commands + sizeof commands / sizeof *commands;

static const char *short_name(const cli_command *command) { return command->name + strlen(PROGRAM); }

static void print_overview(FILE *stream) {
    fprintf(stream, ABOUT "\n\n"
                          "Usage: osier COMMAND [options]\n\nCommands:\n");
    for (const cli_command *command = commands; command < commands_end; ++command)
        fprintf(stream, "  %-12s%.*s\n", short_name(command), (int)strcspn(command->about, "\n"), command->about);
    fprintf(stream, "\n'osier COMMAND --help' lists a command's options; 'osier --version' gives the version.\n");
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_overview(stderr);
        return CLI_BAD_USAGE;
    }
    const char *word = arguments[1];
    for (const cli_command *command = commands; command < commands_end; ++command)
        if (strcmp(word, short_name(command)) == 0) return (int)cli_main(command, count - 2, arguments + 2);
    if (cli_print_reference(word, "osier", ABOUT, commands, (size_t)(commands_end - commands))) return CLI_DONE;
    if (strcmp(word, "--version") == 0) {
        printf("osier %s\n", osd_version());
        return CLI_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return CLI_DONE;
    }
    fprintf(stderr, "osier: unknown command '");
    cli_print_text(stderr, word);
    fprintf(stderr, "'\nTry 'osier --help'.\n");
    return CLI_BAD_USAGE;
}
