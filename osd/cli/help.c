#include "help.h"

#include <stdio.h>
#include <string.h>

#define EXIT_STATUS "0 done, 1 bad input or failure, 2 bad usage."

const cli_flag_spec cli_flags[] = {
    {CLI_OUTPUT, "--output", "FILE", "the file to write, .obj, .ply (binary) or .glb; also -o"},
    {CLI_MOVED_OUTPUT, "--output", "FILE", "write the moved source's points and faces, .ply or .obj; also -o"},
    {CLI_CAGE_OUTPUT, "--output", "FILE", "the OBJ file to write; also -o"},
    {CLI_SURFACE, "--surface", NULL, "the target is a cage; align to its limit surface"},
    {CLI_METRIC, "--metric", "plane|point", "minimise distances to tangent planes (default) or to points"},
    {CLI_SCALE, "--scale", NULL, "also find a uniform scale"},
    {CLI_INITIAL, "--initial", "FILE", "refine this pose: 16 numbers by rows, or the output of --json"},
    {CLI_SAMPLES, "--samples", "N", "source points in the last stage (default 8192)"},
    {CLI_SMOOTHNESS, "--smoothness", "X", "a factor on the smoothness term (default 1)"},
    {CLI_ITERATIONS, "--iterations", "N", "stop after this many at most (default 60)"},
    {CLI_DDS_OUTPUT, "--output", "FILE", "the DDS file to write; also -o"},
    {CLI_PNG_OUTPUT, "--output", "FILE", "the PNG file to write; also -o"},
    {CLI_NORMAL_OUTPUT, "--normal", "FILE", "write tangent-space normals, .dds or .png"},
    {CLI_DISPLACEMENT_OUTPUT, "--displacement", "FILE", "write heights, as 16-bit PNG that records their range"},
    {CLI_MAP_SIZE, "--size", "N[xM]", "texels along each side (default 2048)"},
    {CLI_PADDING, "--padding", "N", "texels to fill round the UVs' islands (default 16)"},
    {CLI_REACH, "--reach", "X", "how far to look, each way (default: a twentieth of the cage's diagonal)"},
    {CLI_FORMAT, "--format", "bc1|bc1a|bc1n|bc2|bc3|bc3n|bc4|bc5|ctx1",
     "bc1a has one-bit alpha; bc1n, bc3n and ctx1 are for normals"},
    {CLI_NORMAL_FORMAT, "--format", "bc5|bc1n|bc3n|ctx1", "of the normals in a DDS file (default bc5)"},
    {CLI_QUALITY, "--quality", "normal|fast|best", "of the compression (default normal)"},
    {CLI_NO_MIPS, "--no-mips", NULL, "leave out the mipmaps"},
    {CLI_CONTENT, "--content", "auto|colour|data|normals", "how mipmaps are filtered (default: by the format)"},
    {CLI_WEIGHTS, "--weights", "R,G,B", "of each channel's squared error, such as 0.3,0.6,0.1 (default equal)"},
    {CLI_WEIGH_BY_ALPHA, "--weigh-by-alpha", NULL, "let a colour count as much as it is opaque"},
    {CLI_MIP, "--mip", "N", "the mipmap to write (default 0, the largest)"},
    {CLI_LEVEL, "--level", "N", "levels of refinement, 0 to 15 (default 2)"},
    {CLI_SCHEME, "--scheme", "catmark|loop|bilinear", "default catmark; loop needs triangles"},
    {CLI_BOUNDARY, "--boundary", "none|edge|corner",
     "drop, crease or also pin boundaries (default: the file's, or edge)"},
    {CLI_CREASING, "--creasing", "uniform|chaikin", "how sharpness decays (default: the file's, or uniform)"},
    {CLI_TRIANGLES, "--triangles", "catmark|smooth", "edge weights beside triangles (default: the file's, or catmark)"},
    {CLI_LIMIT, "--limit", NULL, "put the vertices on the limit surface"},
    {CLI_NORMALS, "--normals", NULL, "add the limit surface's normals, split along infinitely sharp creases"},
    {CLI_UV_INTERPOLATION, "--uv-interpolation", "none|corners-only|corners-plus1|corners-plus2|boundaries|all",
     "where UVs are linear rather than smooth (default: the file's, or all)"},
    {CLI_NO_UVS, "--no-uvs", NULL, "leave out the cage's UVs"},
    {CLI_TEXTURE_MAP, "--texture", "FILE", "draw with this image or DDS file, in place of the materials' own"},
    {CLI_NORMAL_MAP, "--normal-map", "FILE", "shade with this image or DDS file of tangent-space normals"},
    {CLI_GREEN, "--green", "up|down", "a normal map's green: up as in OpenGL (default), down as in Direct3D"},
    {CLI_DISPLACE, "--displace", "FILE", "displace the limit surface by this image of heights"},
    {CLI_RANGE, "--range", "LOW,HIGH", "the heights of black and white (default: as the image records)"},
    {CLI_BACKEND, "--backend", "auto|cpu|cuda|reference", "auto takes the GPU only where it pays for its start-up"},
    {CLI_METHOD, "--method", "auto|levels|leap", "level by level, or the last levels in one step (default auto)"},
    {CLI_THREADS, "--threads", "N", "CPU threads (default: one for each processor)"},
    {CLI_DEVICE, "--device", "N", "the GPU to use (default 0)"},
    {CLI_MAX_MEMORY, "--max-memory", "SIZE",
     "refuse a job that needs more, such as 500M or 2G (default: the machine's)"},
    {CLI_SCREENSHOT, "--screenshot", "FILE", "write a PNG picture and exit; needs no display"},
    {CLI_SIZE, "--size", "WxH", "of the window or the picture (default 1280x800)"},
    {CLI_LOOK, "--look", "shaded|wire|normals|zebra|texture|checker", "how the surface is drawn (default shaded)"},
    {CLI_CAGE, "--cage", NULL, "show the cage in the picture too"},
    {CLI_SCAN, "--scan", "FILE", "show this PLY, OBJ or XYZ scan beside the cage"},
    {CLI_HEAT_MAP, "--heat-map", NULL, "colour the scan by its distance from the limit surface"},
    {CLI_FRAMES, "--frames", "A-B", "these frames; %04d or #### in a file's name stands for the number"},
    {CLI_SKIP_EXISTING, "--skip-existing", NULL, "with --frames, leave out those that are already written"},
    {CLI_BENCHMARK, "--benchmark", "N", "time N animated frames with no display, print JSON, and exit"},
    {CLI_JSON, "--json", NULL, "print JSON"},
    {CLI_ANYWHERE, "--anywhere", NULL, "also time values and first derivatives at random locations"},
    {CLI_LAYOUTS, "--layouts", NULL, "also time other widths, and padded strides"},
    {CLI_CROWD, "--crowd", "N", "IN is a folder; join N meshes, taking its OBJ files in turn"},
    {CLI_SIMD, "--simd", "best|baseline|avx2|avx512", "the widest instructions to use on the CPU (default best)"},
    {CLI_NO_PEER, "--no-peer", NULL, "leave out OpenSubdiv, whose set-up can take a minute"},
    {0}};

#define EACH_FLAG(spec, command)                                                                                       \
    for (const cli_flag_spec *(spec) = cli_flags; (spec)->name != NULL; ++(spec))                                      \
        if (cli_takes(command, (spec)->flag))

void cli_print_help(const cli_command *command) {
    printf("Usage: %s %s\n\n%s\n\nOptions:\n", command->name, command->usage, command->about);
    EACH_FLAG(spec, command) {
        printf("  %s%s%s\n      %s\n", spec->name, spec->value != NULL ? " " : "",
               spec->value != NULL ? spec->value : "", spec->help);
    }
    printf("  --help\n      print this text\n\nExit status: " EXIT_STATUS "\n");
}

static void print_roff(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (; *text != '\0'; ++text) {
        if (*text == '-') putchar('\\');
        putchar(*text);
        if (*text == '|') fputs("\\:", stdout); /* a line may break here */
    }
    fputs(after, stdout);
}

static void print_manual(const char *program, const char *about, const cli_command *commands, size_t count) {
    printf(".TH %s 1 \"\" \"Osier %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- ", program, osd_version(), program);
    for (; *about != '.'; ++about) putchar(*about == '\n' ? ' ' : *about);
    printf("\n.SH DESCRIPTION\n");
    for (const cli_command *command = commands; command < commands + count; ++command) {
        print_roff(".SS ", command->name, " ");
        print_roff("", command->usage, "\n");
        print_roff("", command->about, "\n");
        EACH_FLAG(spec, command) {
            print_roff(".TP\n\\fB", spec->name, "\\fR");
            print_roff(" ", spec->value != NULL ? spec->value : "", "\n\\&");
            print_roff("", spec->help, "\n");
        }
    }
    printf(".SH EXIT STATUS\n" EXIT_STATUS "\n");
}

/* For bash. Where it offers nothing, the shell completes file names. */
static void print_completion(const char *program, const cli_command *commands, size_t count) {
    printf("_%s() {\n    local words=\n    case \"${COMP_WORDS[1]} $3 $2\" in\n", program);
    for (const cli_command *command = commands; command < commands + count; ++command) {
        const char *word = count > 1 ? command->name + strlen(program) + 1 : "*";
        printf("    %s' '*' -'*) words='--help", word);
        EACH_FLAG(spec, command) { printf(" %s", spec->name); }
        printf("' ;;\n");
        EACH_FLAG(spec, command) {
            if (spec->value != NULL && strchr(spec->value, '|') != NULL)
                printf("    %s' %s '*) words='%s' ;;\n", word, spec->name, spec->value);
        }
    }
    printf("    esac\n");
    for (const cli_command *command = commands; count > 1 && command < commands + count; ++command)
        printf("    ((COMP_CWORD > 1)) || words+='%s'\n", command->name + strlen(program));
    printf("    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$2\")\n}\ncomplete -o default -F _%s %s\n",
           program, program);
}

bool cli_print_reference(const char *request, const char *program, const char *about, const cli_command *commands,
                         size_t count) {
    const bool manual = strcmp(request, "--man") == 0, completion = strcmp(request, "--completion") == 0;
    if (manual) print_manual(program, about, commands, count);
    if (completion) print_completion(program, commands, count);
    return manual || completion;
}
