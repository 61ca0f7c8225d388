#include "shaders.h"

#include <GL/glew.h>

#define GLSL(...) #__VA_ARGS__

// clang-format off
static const char backdrop_vertex[] = GLSL(
    out vec2 at;
    void main() {
        at = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
        gl_Position = vec4(at, 0, 1);
    });

/* A lit wall, and a soft shadow on the floor under the cage's box. Its alpha of 0 tells it from the surface. */
static const char backdrop_fragment[] = GLSL(
    uniform mat4 view, projection;
    uniform vec3 low, high;
    uniform bool has_floor;
    in vec2 at;
    out vec4 colour;
    void main() {
        vec2 centred = at + projection[2].xy;
        vec3 ray = transpose(mat3(view)) * vec3(centred.x / projection[0][0], centred.y / projection[1][1], -1);
        vec3 eye = -transpose(mat3(view)) * view[3].xyz;
        vec3 shade = mix(vec3(0.345, 0.365, 0.41), vec3(0.14, 0.15, 0.18), smoothstep(0.0, 1.6, length(centred * vec2(0.9, 1))));
        if (has_floor && ray.y < 0 && eye.y > low.y) {
            vec2 spot = eye.xz + ray.xz * (low.y - eye.y) / ray.y;
            float apart = length((2 * spot - low.xz - high.xz) / max(high.xz - low.xz, 0.1 * distance(low, high)));
            shade *= 1 - 0.6 * (1 - smoothstep(0.4, 1.6, apart));
        }
        float dither = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584)))) - 0.5;
        colour = vec4(shade + dither / 255, 0);
    });

/* At millions of faces, drawing is bound by what each vertex computes and passes on. So only the programs that need
 * them get UVs or the wire's distances, and the fragment finds the eye for itself. */
static const char surface_vertex[] = GLSL(
    uniform mat4 both;
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec2 uv;
    out Point { vec3 normal; MAPPED(vec2 uv; vec3 base;) CURVED(vec3 base;) } point;
    void main() {
        point.normal = normal;
        MAPPED(point.uv = uv; point.base = position;)
        CURVED(point.base = position;)
        gl_Position = both * vec4(position, 1);
    });

/* Gives each corner its distance in pixels from the opposite edge. A quad's two triangles hide their diagonal, and
 * the lines fade where faces are too small to show them. */
static const char wire_geometry[] = GLSL(
    uniform vec2 size;
    uniform bool quads;
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    in Point { vec3 normal; } corners[];
    out Point { vec3 normal; noperspective vec3 edges; } point;
    void main() {
        vec2 p[3];
        for (int i = 0; i < 3; ++i) p[i] = gl_in[i].gl_Position.xy / gl_in[i].gl_Position.w * size / 2;
        vec3 sides = vec3(distance(p[1], p[2]), distance(p[2], p[0]), distance(p[0], p[1])) + 1e-6;
        vec3 heights = abs(determinant(mat2(p[1] - p[0], p[2] - p[0]))) / sides;
        vec3 hidden = vec3(1 - smoothstep(1.0, 9.0, max(sides.x, max(sides.y, sides.z))));
        if (quads) hidden[1 + gl_PrimitiveIDIn % 2] = 1e6;
        for (int i = 0; i < 3; ++i) {
            point.normal = corners[i].normal;
            point.edges = hidden + heights * vec3(i == 0, i == 1, i == 2);
            gl_Position = gl_in[i].gl_Position;
            EmitVertex();
        }
    });

/* Three lamps, the sky and a tall window, which move with the camera. `look` is an app_look, and `green` is 0 with no
 * normal map.
 *
 * The mean curvature is half the trace of the shape operator, which takes a step along the surface to the change in its
 * normal. In the basis of the steps to the next pixels, that is the inverse of the first fundamental form times the
 * second. */
static const char surface_fragment[] = GLSL(
    uniform mat4 view, projection;
    uniform vec2 size;
    uniform int look;
    uniform vec3 paint;
    uniform float scale, green, alpha_cutoff, full_curvature;
    uniform bool lacks_z;
    uniform sampler2D image, bumps;
    in Point { vec3 normal; MAPPED(vec2 uv; vec3 base;) CURVED(vec3 base;) WIRED(noperspective vec3 edges;) } point;
    out vec4 colour;
    float stripes(float t) { return clamp((abs(fract(t) - 0.5) - 0.25) / max(fwidth(t), 1e-6) + 0.5, 0, 1); }
    vec3 checker(vec2 uv) {
        float odd = abs(stripes(12 * uv.x + 0.25) - stripes(12 * uv.y + 0.25));
        return mix(vec3(0.7), vec3(0.01 + 0.4 * fract(uv.x) * fract(uv.x), 0.03 + 0.12 * fract(uv.y), 0.25 - 0.23 * fract(uv.x)), odd);
    }
    vec3 bump(vec3 n, vec3 base, vec2 uv) {
        vec2 a = dFdx(uv), b = dFdy(uv);
        vec3 local = 2 * texture(bumps, vec2(uv.x, 1 - uv.y)).rgb - 1;
        vec3 x = sign(a.x * b.y - a.y * b.x) * (dFdx(base) * b.y - dFdy(base) * a.y);
        vec3 y = sign(a.x * b.y - a.y * b.x) * (dFdy(base) * a.x - dFdx(base) * b.x);
        if (lacks_z) local.z = sqrt(max(1 - dot(local.xy, local.xy), 0));
        if (x == vec3(0)) return n;
        x /= max(abs(x.x), max(abs(x.y), abs(x.z)));
        x = normalize(x - n * dot(x, n));
        return normalize(local.x * x + green * local.y * sign(dot(cross(n, x), y)) * cross(n, x) + local.z * n);
    }
    vec3 curvature_colour(vec3 n, vec3 base) {
        vec3 x = dFdx(base), y = dFdy(base), nx = dFdx(n), ny = dFdy(n);
        float unit = 1 / max(length(x) + length(y), 1e-30);
        x *= unit; y *= unit;
        float e = dot(x, x), f = dot(x, y), g = dot(y, y);
        float mean = unit * (g * dot(nx, x) - f * (dot(nx, y) + dot(ny, x)) + e * dot(ny, y)) / max(2 * (e * g - f * f), 1e-12);
        float amount = sqrt(min(abs(mean) / full_curvature, 1));
        vec3 middle = mean > 0 ? vec3(0.98, 0.68, 0.3) : vec3(0.4, 0.75, 0.9), end = mean > 0 ? vec3(0.8, 0.08, 0.1) : vec3(0.1, 0.18, 0.75);
        return amount < 0.5 ? mix(vec3(0.93), middle, 2 * amount) : mix(middle, end, 2 * amount - 1);
    }
    vec3 lamp(vec3 towards, vec3 tint, vec3 albedo, vec3 n, vec3 eye) {
        float lit = dot(n, towards), gloss = max(dot(n, normalize(towards + eye)), 0);
        return tint * (albedo * max(0.9 * lit + 0.1, 0) + max(lit, 0) * (0.4 * pow(gloss, 140) + 0.06 * pow(gloss, 16)));
    }
    void main() {
        vec2 at = (2 * gl_FragCoord.xy / size - 1 + projection[2].xy) / vec2(projection[0][0], projection[1][1]);
        vec3 outward = normalize(point.normal), eye = projection[3][3] != 0 ? vec3(0, 0, 1) : normalize(vec3(-at, 1));
        MAPPED(if (green != 0) outward = bump(outward, point.base, point.uv);)
        vec3 n = mat3(view) * (gl_FrontFacing ? outward : -outward), mirrored = reflect(-eye, n);
        vec3 albedo = pow(max(paint, 0), vec3(2.2));
        MAPPED(vec4 texel = texture(image, vec2(point.uv.x, 1 - point.uv.y));)
        MAPPED(if (look == 4 && texel.a < alpha_cutoff) discard;)
        MAPPED(if (look >= 4) albedo = look == 4 ? albedo * texel.rgb : checker(point.uv);)
        if (!gl_FrontFacing) albedo *= vec3(0.75, 0.55, 0.55);
        vec3 light = albedo * mix(vec3(0.10, 0.085, 0.075), vec3(0.22, 0.245, 0.29), 0.5 + 0.5 * n.y);
        light += lamp(vec3(-0.5, 0.62, 0.605), vec3(1.15, 1.08, 0.97), albedo, n, eye);
        light += lamp(vec3(0.8, -0.1, 0.59), vec3(0.17, 0.2, 0.26), albedo, n, eye);
        light += lamp(vec3(0.66, 0.45, -0.6), vec3(0.7, 0.76, 0.9), albedo, n, eye);
        light += (0.02 + 0.3 * pow(1 - clamp(dot(n, eye), 0, 1), 4)) * smoothstep(-0.3, 0.8, mirrored.y);
        light += 0.16 * smoothstep(0.9, 0.97, dot(normalize(mirrored.xz + 1e-6), vec2(-0.77, 0.64))) * smoothstep(-0.9, 0.1, mirrored.y);
        vec3 shown = pow(1 - exp(-1.35 * light), vec3(1 / 2.2));
        if (look == 2) shown = 0.5 + 0.5 * outward;
        if (look == 3) shown = vec3(mix(0.07, 0.95, stripes(3.5 * asin(clamp(mirrored.y, -1, 1)))));
        CURVED(shown = curvature_colour(outward, point.base) * (0.72 + 0.28 * abs(dot(n, eye)));)
        WIRED(shown *= mix(0.32, 1.0, smoothstep(0.0, 1.1 * scale, min(point.edges.x, min(point.edges.y, point.edges.z))));)
        colour = vec4(shown, 1);
    });

/* A mark fades as the edges about it, whose length is its `spacing`, shrink from `fading.y` to `fading.x` points in the
 * picture, down to `fading.z` of its opacity. So a dense cage becomes a tint, and sharpens as the camera nears. */
static const char mark_vertex[] = GLSL(
    uniform mat4 both, projection;
    uniform vec2 size;
    uniform vec3 fading;
    uniform float scale, strength;
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec2 spacing_and_size;
    layout(location = 2) in vec4 paint;
    out vec4 tint;
    flat out float radius;
    void main() {
        gl_Position = both * vec4(position, 1);
        float points = spacing_and_size.x * projection[1][1] * size.y / 2 / scale / max(gl_Position.w, 1e-30);
        float room = spacing_and_size.x < 0 ? 1 : smoothstep(fading.x, fading.y, points);
        tint = vec4(paint.rgb, paint.a * strength * mix(fading.z, 1, room));
        radius = spacing_and_size.y * scale * mix(0.6, 1, room) / 2;
        gl_PointSize = 2 * radius + 1;
    });

static const char mark_fragment[] = GLSL(
    uniform bool is_round, is_premultiplied;
    in vec4 tint;
    flat in float radius;
    out vec4 colour;
    void main() {
        float apart = length(gl_PointCoord - 0.5) * (2 * radius + 1);
        colour = vec4(is_premultiplied ? tint.rgb * tint.a : tint.rgb, is_round ? tint.a * clamp(radius + 0.5 - apart, 0, 1) : tint.a);
    });

/* A scan's points come forward by the heat map's range, so that those just behind the surface show. 0: no heat map. */
static const char point_vertex[] = GLSL(
    uniform mat4 view, projection;
    uniform float scale, range;
    layout(location = 0) in vec3 position;
    layout(location = 1) in float apart;
    flat out vec3 tint;
    void main() {
        vec3 seen = (view * vec4(position, 1)).xyz;
        float heat = range > 0 ? clamp(apart / range, -1, 1) : 0;
        tint = range > 0 ? mix(vec3(0.95), heat < 0 ? vec3(0.1, 0.3, 1) : vec3(1, 0.15, 0.1), abs(heat)) : vec3(1, 0.6, 0.1);
        vec3 forward = (projection[3][3] != 0 ? vec3(0, 0, seen.z) : seen) * max(-0.002 - 1.5 * range / length(seen), -0.2);
        gl_Position = projection * vec4(seen + forward, 1);
        gl_PointSize = 2 * scale;
    });

static const char point_fragment[] = GLSL(
    flat in vec3 tint;
    out vec4 colour;
    void main() { colour = vec4(tint, 1); });

static const char widget_vertex[] = GLSL(
    uniform vec2 size;
    layout(location = 0) in vec4 position_and_uv;
    layout(location = 1) in vec4 paint;
    out vec2 uv;
    out vec4 tint;
    void main() {
        uv = position_and_uv.zw;
        tint = paint;
        gl_Position = vec4((2 * position_and_uv.xy / size - 1) * vec2(1, -1), 0, 1);
    });

static const char widget_fragment[] = GLSL(
    uniform sampler2D image;
    in vec2 uv;
    in vec4 tint;
    out vec4 colour;
    void main() { colour = tint * texture(image, uv); });
// clang-format on

static void attach(GLuint program, view_program which, GLenum stage, const char *source, char *log, GLsizei room) {
    const char *parts[] = {"#version 330 core\n#define MAPPED(code) ",
                           which == VIEW_MAPPED_SURFACE ? "code" : "",
                           "\n#define CURVED(code) ",
                           which == VIEW_CURVED_SURFACE ? "code" : "",
                           "\n#define WIRED(code) ",
                           which == VIEW_WIRED_SURFACE ? "code\n" : "\n",
                           source};
    const GLuint shader = glCreateShader(stage);
    GLint compiled = 0;
    glShaderSource(shader, 7, parts, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) glGetShaderInfoLog(shader, room, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

osd_status view_programs_create(uint32_t programs[VIEW_PROGRAMS], osd_error *error) {
    static const GLenum stages[] = {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_GEOMETRY_SHADER};
    static const char *const sources[VIEW_PROGRAMS][3] = {
        [VIEW_BACKDROP] = {backdrop_vertex, backdrop_fragment},
        [VIEW_SURFACE] = {surface_vertex, surface_fragment},
        [VIEW_MAPPED_SURFACE] = {surface_vertex, surface_fragment},
        [VIEW_WIRED_SURFACE] = {surface_vertex, surface_fragment, wire_geometry},
        [VIEW_CURVED_SURFACE] = {surface_vertex, surface_fragment},
        [VIEW_MARKS] = {mark_vertex, mark_fragment},
        [VIEW_WIDGETS] = {widget_vertex, widget_fragment},
        [VIEW_POINTS] = {point_vertex, point_fragment}};
    for (uint32_t i = 0; i < VIEW_PROGRAMS; ++i) {
        char log[400] = "";
        GLint linked = 0;
        programs[i] = glCreateProgram();
        for (uint32_t k = 0; k < 3 && sources[i][k] != NULL; ++k)
            attach(programs[i], (view_program)i, stages[k], sources[i][k], log, sizeof log);
        glLinkProgram(programs[i]);
        glGetProgramiv(programs[i], GL_LINK_STATUS, &linked);
        if (!linked && log[0] == '\0') glGetProgramInfoLog(programs[i], sizeof log, NULL, log);
        if (!linked) return app_fail(error, OSD_ERROR_DEVICE, "OpenGL refuses a shader: %s", log);
    }
    return OSD_OK;
}
