#include "app/help.h"

#include <stdio.h>
#include <string.h>

#define EXIT_STATUS "0 done, 1 bad input or failure, 2 bad usage."

const app_flag_spec app_flags[] = {
    {APP_OUTPUT, "--output", "FILE", "the file to write, .obj or .gltf, or binary .ply, .stl or .glb; also -o"},
    {APP_MOVED_OUTPUT, "--output", "FILE",
     "write the moved source's points, colours and faces, .ply, .obj or .stl; also -o"},
    {APP_CAGE_OUTPUT, "--output", "FILE", "the OBJ file to write; also -o"},
    {APP_SURFACE, "--surface", NULL, "the target is a cage; align to its limit surface"},
    {APP_METRIC, "--metric", "plane|point", "minimise distances to tangent planes (default) or to points"},
    {APP_SCALE, "--scale", NULL, "also find a uniform scale"},
    {APP_INITIAL, "--initial", "FILE", "refine this pose: 16 numbers by rows, or the output of --json"},
    {APP_SAMPLES, "--samples", "N", "source points in the last stage (default 8192)"},
    {APP_SMOOTHNESS, "--smoothness", "X", "a factor on the smoothness term (default 1)"},
    {APP_ITERATIONS, "--iterations", "N", "stop after this many at most (default 60)"},
    {APP_ALLOW_FOLDS, "--allow-folds", NULL, "let faces turn over, to come a little closer"},
    {APP_DDS_OUTPUT, "--output", "FILE", "the DDS file to write; also -o"},
    {APP_PNG_OUTPUT, "--output", "FILE", "the PNG file to write; also -o"},
    {APP_NORMAL_OUTPUT, "--normal", "FILE", "write tangent-space normals, .dds or .png"},
    {APP_DISPLACEMENT_OUTPUT, "--displacement", "FILE", "write heights, as 16-bit PNG that records their range"},
    {APP_COLOUR_OUTPUT, "--colour", "FILE", "write the scan's colours or textures, .png, or .dds as bc1"},
    {APP_TANGENT_LEVEL, "--tangent-level", "N",
     "bake normals for MikkTSpace, on the mesh of subdivide --level N --limit --normals"},
    {APP_POSE, "--pose", "FILE", "first move the scan by this: 16 numbers by rows, or the output of align --json"},
    {APP_MAP_SIZE, "--size", "N[xM]", "texels along each side (default 2048)"},
    {APP_PADDING, "--padding", "N", "texels to fill round the UVs' islands (default 16)"},
    {APP_REACH, "--reach", "X", "how far to look, each way (default: a twentieth of the cage's diagonal)"},
    {APP_FORMAT, "--format", "bc1|bc1a|bc1n|bc2|bc3|bc3n|bc4|bc5|ctx1",
     "bc1a has one-bit alpha; bc1n, bc3n and ctx1 are for normals"},
    {APP_NORMAL_FORMAT, "--format", "bc5|bc1n|bc3n|ctx1", "of the normals in a DDS file (default bc5)"},
    {APP_QUALITY, "--quality", "normal|fast|best", "of the compression (default normal)"},
    {APP_NO_MIPS, "--no-mips", NULL, "leave out the mipmaps"},
    {APP_CONTENT, "--content", "auto|colour|data|normals", "how mipmaps are filtered (default: by the format)"},
    {APP_SRGB, "--srgb", NULL, "mark the colours as sRGB, in a DX10 header; for bc1, bc1a, bc2 and bc3"},
    {APP_WEIGHTS, "--weights", "R,G,B", "of each channel's squared error, such as 0.3,0.6,0.1 (default equal)"},
    {APP_WEIGH_BY_ALPHA, "--weigh-by-alpha", NULL, "let a colour count as much as it is opaque"},
    {APP_MIP, "--mip", "N", "the mipmap to write (default 0, the largest)"},
    {APP_LEVEL, "--level", "N", "levels of refinement, 0 to 15 (default 2)"},
    {APP_TOLERANCE, "--tolerance", "X[%]",
     "stay this near the limit surface; % is of the bounding box's diagonal (default 0.05%)"},
    {APP_EDGE_LENGTH, "--edge-length", "X", "make no edge longer than this"},
    {APP_PIXELS, "--pixels", "X", "stay within this many pixels of the limit surface, as the camera sees it"},
    {APP_EYE, "--eye", "X,Y,Z", "where the camera is"},
    {APP_TARGET, "--target", "X,Y,Z", "what the camera looks at"},
    {APP_FOV, "--fov", "DEG", "the camera's vertical field of view (default 40)"},
    {APP_CAMERA_SIZE, "--size", "WxH", "of the camera's picture (default 1920x1080)"},
    {APP_MAX_TRIANGLES, "--max-triangles", "N", "loosen the goal until there are no more than this"},
    {APP_WELD, "--weld", NULL, "merge the cage's coincident vertices, keeping seams (default for STL and glTF)"},
    {APP_NO_WELD, "--no-weld", NULL, "keep the cage's vertices as the file has them"},
    {APP_QUADS, "--quads", NULL, "pair the cage's triangles back into the quads that an exporter split"},
    {APP_CREASE_ANGLE, "--crease-angle", "DEG", "make edges that bend more than this infinitely sharp"},
    {APP_HARD_EDGES, "--hard-edges", NULL, "make the borders of smoothing groups, and split normals, infinitely sharp"},
    {APP_ASSET_ROOT, "--asset-root", "DIR", "the cage may also use buffers, materials and images from this folder"},
    {APP_SCHEME, "--scheme", "catmark|loop|bilinear", "loop needs triangles (default: the file's, or catmark)"},
    {APP_BOUNDARY, "--boundary", "none|edge|corner",
     "drop, crease or also pin boundaries (default: the file's, or edge)"},
    {APP_CREASING, "--creasing", "uniform|chaikin", "how sharpness decays (default: the file's, or uniform)"},
    {APP_TRIANGLES, "--triangles", "catmark|smooth", "edge weights beside triangles (default: the file's, or catmark)"},
    {APP_LIMIT, "--limit", NULL, "put the vertices on the limit surface"},
    {APP_NORMALS, "--normals", NULL, "add the limit surface's normals, split along infinitely sharp creases"},
    {APP_UV_INTERPOLATION, "--uv-interpolation", "none|corners-only|corners-plus1|corners-plus2|boundaries|all",
     "where UVs are linear rather than smooth (default: the file's, or all)"},
    {APP_NO_UVS, "--no-uvs", NULL, "leave out the cage's UVs"},
    {APP_TEXTURE_MAP, "--texture", "FILE", "draw with this image or DDS file, in place of the materials' own"},
    {APP_NORMAL_MAP, "--normal-map", "FILE", "shade with this image or DDS file of tangent-space normals"},
    {APP_GREEN, "--green", "up|down", "a normal map's green: up as in OpenGL (default), down as in Direct3D"},
    {APP_TANGENTS, "--tangents", NULL, "add MikkTSpace tangents, and normals, to a .glb or .ply"},
    {APP_GLB_TEXTURE, "--texture", "FILE", "put this PNG or JPEG in the .glb, as its colour"},
    {APP_GLB_NORMAL_MAP, "--normal-map", "FILE",
     "put this PNG or JPEG in the .glb, as its normal map; implies --tangents, and the limit surface"},
    {APP_DISPLACE, "--displace", "FILE", "displace the limit surface by this image of heights"},
    {APP_RANGE, "--range", "LOW,HIGH", "the heights of black and white (default: as the image records)"},
    {APP_BACKEND, "--backend", "auto|cpu|cuda|vulkan|reference", "auto takes CUDA only where it pays for its start-up"},
    {APP_METHOD, "--method", "auto|levels|leap|grids",
     "level by level, the last levels in one step, or face by face (default auto)"},
    {APP_THREADS, "--threads", "N", "CPU threads (default: one for each processor)"},
    {APP_DEVICE, "--device", "N", "the GPU to use (default 0)"},
    {APP_MAX_MEMORY, "--max-memory", "SIZE",
     "a cap on the process's memory, such as 500M or 2G (default: what the system allows)"},
    {APP_SCREENSHOT, "--screenshot", "FILE", "write a PNG picture and exit; needs no display"},
    {APP_SIZE, "--size", "WxH", "of the window or the picture (default 1280x800)"},
    {APP_LOOK, "--look", "shaded|wire|normals|zebra|texture|checker|curvature",
     "how the surface is drawn (default shaded)"},
    {APP_UP, "--up", "y|z", "the axis that points up (default y)"},
    {APP_CAGE, "--cage", NULL, "show the cage in the picture too"},
    {APP_SCAN, "--scan", "FILE", "show this scan beside the cage"},
    {APP_HEAT_MAP, "--heat-map", NULL, "colour the scan by its distance from the limit surface"},
    {APP_FRAMES, "--frames", "A-B", "these frames; %04d or #### in a file's name stands for the number"},
    {APP_SKIP_EXISTING, "--skip-existing", NULL, "with --frames, leave out those that are already written"},
    {APP_BENCHMARK, "--benchmark", "N", "time N animated frames with no display, print JSON, and exit"},
    {APP_JSON, "--json", NULL, "print JSON"},
    {APP_ANYWHERE, "--anywhere", NULL, "also time values and first derivatives at random locations"},
    {APP_LAYOUTS, "--layouts", NULL, "also time other widths, and padded strides"},
    {APP_CROWD, "--crowd", "N", "IN is a folder; join N meshes, taking its OBJ files in turn"},
    {APP_SIMD, "--simd", "best|baseline|avx2|avx512", "the widest instructions to use on the CPU (default best)"},
    {APP_NO_PEER, "--no-peer", NULL, "leave out OpenSubdiv, whose set-up can take a minute"},
    {0}};

#define EACH_FLAG(spec, command)                                                                                       \
    for (const app_flag_spec *(spec) = app_flags; (spec)->name != NULL; ++(spec))                                      \
        if (app_takes(command, (spec)->flag))

void app_print_help(const app_command *command) {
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

static void print_manual(const char *program, const char *about, const app_command *commands, size_t count) {
    printf(".TH %s 1 \"\" \"Osier %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- ", program, osd_version(), program);
    for (; *about != '.'; ++about) putchar(*about == '\n' ? ' ' : *about);
    printf("\n.SH DESCRIPTION\n");
    for (const app_command *command = commands; command < commands + count; ++command) {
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
static void print_completion(const char *program, const app_command *commands, size_t count) {
    printf("_%s() {\n    local words=\n    case \"${COMP_WORDS[1]} $3 $2\" in\n", program);
    for (const app_command *command = commands; command < commands + count; ++command) {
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
    for (const app_command *command = commands; count > 1 && command < commands + count; ++command)
        printf("    ((COMP_CWORD > 1)) || words+='%s'\n", command->name + strlen(program));
    printf("    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$2\")\n}\ncomplete -o default -F _%s %s\n",
           program, program);
}

bool app_print_reference(const char *request, const char *program, const char *about, const app_command *commands,
                         size_t count) {
    const bool manual = strcmp(request, "--man") == 0, completion = strcmp(request, "--completion") == 0;
    if (manual) print_manual(program, about, commands, count);
    if (completion) print_completion(program, commands, count);
    return manual || completion;
}
