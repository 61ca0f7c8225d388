/* osier-bench-interop: times the ways in which CUDA can hand a refined frame to OpenGL.
 *
 * OpenGL draws only the frame's last vertex, into a log. The cage alternates between two places, so the log shows
 * whether each draw saw its own frame. */
#include "app/output.h"
#include "app/run.h"
#include "semaphores.h"
#include "timing.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <cuda_runtime_api.h>
#include <math.h>
#include <osd/cuda.h>
#include <stdlib.h>

enum { STRIDE = 6, FRAMES = 100, BATCHES = 5, DRAWN = 0, REFINED = 1 }; /* the last two are the semaphores */

typedef enum way { ALONE, MAPPED, WAITING, SEMAPHORES, WAYS } way;
static const char *const way_names[WAYS] = {"refining_alone", "mapped", "shared_with_waits", "shared_with_semaphores"};

#define EXTENSION(type, name) ((type)eglGetProcAddress(#name))

typedef struct bench {
    app_job *job;
    osd_tables *tables;
    osd_cuda_evaluator *evaluator;
    uint32_t vertex_count;
    osd_cuda_buffer *cages, *mapped, *shared;
    GLuint mapped_name, shared_name, log;
    bench_semaphores vulkan;
    GLuint gl_semaphores[BENCH_SEMAPHORES];
    cudaExternalSemaphore_t cuda_semaphores[BENCH_SEMAPHORES];
    PFNGLSIGNALSEMAPHOREEXTPROC signal;
    PFNGLWAITSEMAPHOREEXTPROC wait;
} bench;

static osd_status check_opengl(const bench *b, const char *action) {
    const GLenum result = glGetError();
    return result == GL_NO_ERROR
               ? OSD_OK
               : app_fail(&b->job->error, OSD_ERROR_DEVICE, "OpenGL cannot %s: error 0x%x", action, result);
}

static osd_status check_cuda(const bench *b, cudaError_t result) {
    return result == cudaSuccess ? OSD_OK
                                 : app_fail(&b->job->error, OSD_ERROR_DEVICE, "CUDA: %s", cudaGetErrorString(result));
}

static bool open_opengl(uint32_t device) {
    EGLDeviceEXT devices[32];
    EGLint count = 0;
    EXTENSION(PFNEGLQUERYDEVICESEXTPROC, eglQueryDevicesEXT)(32, devices, &count);
    for (EGLint i = 0; i < count; ++i) {
        EGLAttrib number = -1;
        EXTENSION(PFNEGLQUERYDEVICEATTRIBEXTPROC, eglQueryDeviceAttribEXT)(devices[i], EGL_CUDA_DEVICE_NV, &number);
        if (number != (EGLAttrib)device) continue;
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        return eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
               eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                              eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL));
    }
    return false;
}

static osd_status prepare_drawing(bench *b) {
    const char *source =
        "#version 330\n layout(location = 0) in vec3 p; out float x; void main() { x = p.x; gl_Position = vec4(p, 1); }";
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER), array = 0, frame = 0;
    glShaderSource(shader, 1, &source, NULL), glCompileShader(shader), glAttachShader(program, shader);
    glTransformFeedbackVaryings(program, 1, (const char *[]){"x"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program), glUseProgram(program), glEnable(GL_RASTERIZER_DISCARD);
    glGenVertexArrays(1, &array), glBindVertexArray(array), glEnableVertexAttribArray(0);
    glGenFramebuffers(1, &frame), glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 1);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 1);
    glCreateBuffers(1, &b->log), glNamedBufferData(b->log, FRAMES * sizeof(float), NULL, GL_STATIC_COPY);
    return check_opengl(b, "prepare to draw");
}

/* The second cage is the first, moved by 1 along every axis. */
static osd_status prepare_refining(bench *b) {
    app_job *job = b->job;
    osd_tables_desc rules = job->options.tables;
    osd_tables_info info = {.struct_size = sizeof info};
    const size_t count = 3 * (size_t)job->cage.vertex_count;
    rules.tangents = 1;
    APP_TRY(osd_tables_create(job->context, job->mesh, &rules, &b->tables, &job->error));
    APP_TRY(osd_tables_describe(b->tables, &info, &job->error));
    b->vertex_count = info.vertex_count;
    APP_TRY(osd_cuda_evaluator_create(b->tables, &(osd_evaluator_desc){sizeof(osd_evaluator_desc), .vertex_width = 3},
                                      job->options.device, &b->evaluator, &job->error));
    APP_TRY(
        osd_cuda_buffer_create(job->context, job->options.device, 2 * count * sizeof(float), &b->cages, &job->error));
    float *cages = calloc(2 * count, sizeof *cages);
    if (cages == NULL) return app_fail(&job->error, OSD_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < count; ++i) cages[i] = job->cage.positions[i], cages[count + i] = cages[i] + 1;
    const osd_status status = osd_cuda_buffer_write(b->cages, 0, cages, 2 * count * sizeof *cages, NULL, &job->error);
    free(cages);
    return status;
}

static osd_status prepare_way(bench *b, way how) {
    app_job *job = b->job;
    const size_t size = STRIDE * sizeof(float) * b->vertex_count;
    int32_t descriptor = -1;
    GLuint memory = 0;
    if (how == ALONE) {
        APP_TRY(osd_cuda_buffer_create_shared(job->context, job->options.device, size, &b->shared, &descriptor,
                                              &job->error));
        EXTENSION(PFNGLCREATEMEMORYOBJECTSEXTPROC, glCreateMemoryObjectsEXT)(1, &memory);
        EXTENSION(PFNGLIMPORTMEMORYFDEXTPROC, glImportMemoryFdEXT)
        (memory, osd_cuda_buffer_size_bytes(b->shared), GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
        glCreateBuffers(1, &b->shared_name);
        EXTENSION(PFNGLNAMEDBUFFERSTORAGEMEMEXTPROC, glNamedBufferStorageMemEXT)
        (b->shared_name, (GLsizeiptr)size, memory, 0);
    }
    if (how == MAPPED) {
        glCreateBuffers(1, &b->mapped_name), glNamedBufferData(b->mapped_name, (GLsizeiptr)size, NULL, GL_DYNAMIC_DRAW);
        APP_TRY(
            osd_cuda_buffer_register_gl(job->context, job->options.device, b->mapped_name, &b->mapped, &job->error));
    }
    glBindBuffer(GL_ARRAY_BUFFER, how == MAPPED ? b->mapped_name : b->shared_name);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, STRIDE * sizeof(float), NULL);
    return check_opengl(b, "make the buffer");
}

static osd_status share_semaphores(bench *b) {
    app_job *job = b->job;
    uint8_t uuid[GL_UUID_SIZE_EXT];
    EXTENSION(PFNGLGETUNSIGNEDBYTEI_VEXTPROC, glGetUnsignedBytei_vEXT)(GL_DEVICE_UUID_EXT, 0, uuid);
    if (!bench_semaphores_create(uuid, &b->vulkan))
        return app_fail(&job->error, OSD_ERROR_UNAVAILABLE, "Vulkan makes no semaphores on that GPU");
    APP_TRY(check_cuda(b, cudaSetDevice((int)job->options.device)));
    b->signal = EXTENSION(PFNGLSIGNALSEMAPHOREEXTPROC, glSignalSemaphoreEXT);
    b->wait = EXTENSION(PFNGLWAITSEMAPHOREEXTPROC, glWaitSemaphoreEXT);
    EXTENSION(PFNGLGENSEMAPHORESEXTPROC, glGenSemaphoresEXT)(BENCH_SEMAPHORES, b->gl_semaphores);
    for (uint32_t i = 0; i < BENCH_SEMAPHORES; ++i) {
        EXTENSION(PFNGLIMPORTSEMAPHOREFDEXTPROC, glImportSemaphoreFdEXT)
        (b->gl_semaphores[i], GL_HANDLE_TYPE_OPAQUE_FD_EXT, bench_semaphore_export(&b->vulkan, i));
        const struct cudaExternalSemaphoreHandleDesc desc = {.type = cudaExternalSemaphoreHandleTypeOpaqueFd,
                                                             .handle = {.fd = bench_semaphore_export(&b->vulkan, i)}};
        APP_TRY(check_cuda(b, cudaImportExternalSemaphore(&b->cuda_semaphores[i], &desc)));
    }
    return check_opengl(b, "import the semaphores");
}

static osd_status run_frame(bench *b, way how, uint32_t number) {
    static const struct cudaExternalSemaphoreWaitParams plain_wait;
    static const struct cudaExternalSemaphoreSignalParams plain_signal;
    osd_error *error = &b->job->error;
    if (how == MAPPED) APP_TRY(osd_cuda_buffers_map(&b->mapped, 1, NULL, error));
    if (how == WAITING) glFinish();
    if (how == SEMAPHORES) {
        b->signal(b->gl_semaphores[DRAWN], 1, &b->shared_name, 0, NULL, NULL), glFlush();
        APP_TRY(check_cuda(b, cudaWaitExternalSemaphoresAsync(&b->cuda_semaphores[DRAWN], &plain_wait, 1, NULL)));
    }
    float *out = osd_cuda_buffer_data(how == MAPPED ? b->mapped : b->shared);
    const osd_frame frame = {
        sizeof frame,
        .cage = {osd_cuda_buffer_data(b->cages), 3, 3, 3 * (uint64_t)(number % 2) * b->job->cage.vertex_count, 0},
        .refined = {out, 3, STRIDE, 0, 0}, .normals = {out, 3, STRIDE, 3, 0}};
    APP_TRY(osd_cuda_evaluator_run(b->evaluator, &frame, NULL, error));
    if (how == ALONE) return OSD_OK;
    if (how == MAPPED) APP_TRY(osd_cuda_buffers_unmap(&b->mapped, 1, NULL, error));
    if (how == WAITING) APP_TRY(osd_cuda_stream_wait(b->job->options.device, NULL, error));
    if (how == SEMAPHORES) {
        APP_TRY(check_cuda(b, cudaSignalExternalSemaphoresAsync(&b->cuda_semaphores[REFINED], &plain_signal, 1, NULL)));
        b->wait(b->gl_semaphores[REFINED], 1, &b->shared_name, 0, NULL, NULL);
    }
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, b->log, (GLintptr)(number * sizeof(float)), sizeof(float));
    glBeginTransformFeedback(GL_POINTS), glDrawArrays(GL_POINTS, (GLint)b->vertex_count - 1, 1),
        glEndTransformFeedback();
    return OSD_OK;
}

static osd_status check_log(const bench *b, way how) {
    float log[FRAMES];
    glGetNamedBufferSubData(b->log, 0, sizeof log, log);
    glClearNamedBufferData(b->log, GL_R32F, GL_RED, GL_FLOAT, NULL);
    for (uint32_t i = 0; how != ALONE && i < FRAMES; ++i)
        if (!(fabsf(log[i] - log[0] - (float)(i % 2)) < 0.01f))
            return app_fail(&b->job->error, OSD_ERROR_DEVICE, "%s: draw %u did not see its own frame", way_names[how],
                            i);
    return check_opengl(b, "draw");
}

/* The median batch, of frames that are queued back to back or else each finished before the next. */
static osd_status time_way(bench *b, way how, bool finishes_each, double *microseconds) {
    double times[BATCHES];
    for (uint32_t batch = 0; batch < BATCHES; ++batch) {
        const double start = bench_now_us();
        for (uint32_t number = 0; number < FRAMES; ++number) {
            APP_TRY(run_frame(b, how, number));
            if (!finishes_each && number + 1 < FRAMES) continue;
            glFinish();
            if (how == ALONE) APP_TRY(osd_cuda_stream_wait(b->job->options.device, NULL, &b->job->error));
        }
        times[batch] = (bench_now_us() - start) / FRAMES;
        APP_TRY(check_log(b, how));
    }
    *microseconds = bench_median(times, BATCHES);
    return OSD_OK;
}

static osd_status measure_all(bench *b) {
    if (!open_opengl(b->job->options.device))
        return app_fail(&b->job->error, OSD_ERROR_UNAVAILABLE, "EGL has no context on that NVIDIA GPU");
    APP_TRY(prepare_drawing(b));
    APP_TRY(prepare_refining(b));
    for (way how = ALONE; how < WAYS; ++how) {
        double queued = 0, finished = 0;
        APP_TRY(prepare_way(b, how));
        if (how == SEMAPHORES) APP_TRY(share_semaphores(b));
        APP_TRY(time_way(b, how, false, &queued));
        APP_TRY(time_way(b, how, true, &finished));
        printf("{\"way\": \"%s\", \"queued_us\": %.1f, \"finished_us\": %.1f}\n", way_names[how], queued, finished);
    }
    return OSD_OK;
}

static osd_status run(app_job *job) {
    bench b = {.job = job};
    const osd_status status = measure_all(&b);
    for (uint32_t i = 0; i < BENCH_SEMAPHORES; ++i)
        if (b.cuda_semaphores[i] != NULL) cudaDestroyExternalSemaphore(b.cuda_semaphores[i]);
    bench_semaphores_destroy(&b.vulkan);
    osd_cuda_buffer_destroy(b.cages), osd_cuda_buffer_destroy(b.mapped), osd_cuda_buffer_destroy(b.shared);
    osd_cuda_evaluator_destroy(b.evaluator);
    osd_tables_destroy(b.tables);
    return status;
}

int main(int count, char **arguments) {
    const app_command command = {"osier-bench-interop",
                                 "IN [options]",
                                 "Time the ways in which CUDA can hand a frame with normals to OpenGL. It prints JSON.",
                                 APP_ONE_CAGE,
                                 APP_FLAGS(APP_RULES, APP_DEVICE),
                                 run,
                                 {"cage"},
                                 .is_timed = true};
    return (int)app_main(&command, count - 1, arguments + 1);
}
