/* Refining into OpenGL buffers on a headless context, and reading them back through OpenGL. */
#include "support/gpu.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

enum { MOST_DEVICES = 32, STRIDE = 5, OFFSET = 1 };

/* Makes a context current on CUDA's device 0. */
static EGLDisplay open_display(void) {
    const PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    const PFNEGLQUERYDEVICEATTRIBEXTPROC ask =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    ck_assert(list != NULL && ask != NULL && list(MOST_DEVICES, devices, &count));
    for (EGLint i = 0; i < count; ++i) {
        EGLAttrib cuda_device = -1;
        if (!ask(devices[i], EGL_CUDA_DEVICE_NV, &cuda_device) || cuda_device != 0) continue;
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        ck_assert(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
        ck_assert(context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
        return display;
    }
    ck_abort_msg("EGL does not list the GPU; is the driver's OpenGL part installed?");
    return EGL_NO_DISPLAY;
}

static osd_cuda_buffer *share(GLuint name, const void *data, size_t size) {
    osd_cuda_buffer *buffer = NULL;
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_DYNAMIC_DRAW);
    ASSERT_OK(osd_cuda_buffer_register_gl(test_context, 0, name, &buffer, &test_error));
    return buffer;
}

static void read_back(GLuint name, void *out, size_t size) {
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)size, out);
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
}

START_TEST(opengl_reads_what_the_kernels_wrote) {
    EGLDisplay display = open_display();
    osd_mesh *mesh = test_parse(CUBE_OBJ "t crease 2/1/0 0 1 2.5\n");
    const osd_tables_desc desc = {.struct_size = sizeof desc, .level_count = 5, .method = (osd_method)_i};
    osd_tables *tables = test_tables(mesh, &desc);
    const osd_tables_info info = test_info(tables);
    const size_t floats = (size_t)STRIDE * info.vertex_count, index_bytes = (size_t)info.index_count * sizeof(uint32_t);
    const osd_evaluator_desc xyz = {.struct_size = sizeof xyz, .vertex_width = 3};
    float *wanted = test_noise(&(test_random){1}, floats), *found = TEST_NEW(float, floats);
    uint32_t *wanted_indices = TEST_NEW(uint32_t, index_bytes), *found_indices = TEST_NEW(uint32_t, index_bytes);

    GLuint names[2];
    glGenBuffers(2, names);
    osd_cuda_buffer *shared[] = {share(names[0], wanted, floats * sizeof(float)), share(names[1], NULL, index_bytes)};
    osd_frame frame = {.struct_size = sizeof frame,
                       .cage = {.data = test_describe(mesh).positions, .length = 3},
                       .refined = {wanted, 3, STRIDE, OFFSET, floats}};
    test_cpu.run(tables, &xyz, &frame);
    test_cpu.indices(tables, xyz.order, wanted_indices, (size_t)info.index_count);

    osd_cuda_evaluator *evaluator = NULL;
    osd_cuda_buffer *cage = test_upload(frame.cage.data, 3 * (size_t)info.cage_vertex_count);
    ASSERT_OK(osd_cuda_evaluator_create(tables, &xyz, 0, &evaluator, &test_error));
    ck_assert_ptr_null(osd_cuda_buffer_data(shared[0]));
    ASSERT_OK(osd_cuda_buffers_map(shared, 2, NULL, &test_error));
    ASSERT_FAILS(osd_cuda_buffers_map(shared, 2, NULL, &test_error), OSD_ERROR_INPUT, "already mapped");
    frame.cage.data = osd_cuda_buffer_data(cage);
    frame.refined.data = osd_cuda_buffer_data(shared[0]);
    ASSERT_OK(osd_cuda_evaluator_run(evaluator, &frame, NULL, &test_error));
    ASSERT_OK(osd_cuda_tables_indices(tables, xyz.order, 0, osd_cuda_buffer_data(shared[1]), (size_t)info.index_count,
                                      NULL, &test_error));
    ASSERT_OK(osd_cuda_buffers_unmap(shared, 2, NULL, &test_error));
    read_back(names[0], found, floats * sizeof(float));
    read_back(names[1], found_indices, index_bytes);
    test_assert_close(found, wanted, floats);
    ck_assert_mem_eq(found_indices, wanted_indices, index_bytes);

    osd_cuda_buffer_destroy(cage);
    osd_cuda_buffer_destroy(shared[1]);
    osd_cuda_buffer_destroy(shared[0]);
    osd_cuda_evaluator_destroy(evaluator);
    osd_tables_destroy(tables);
    osd_mesh_destroy(mesh);
    glDeleteBuffers(2, names);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}
END_TEST

/* OpenGL's buffer keeps the memory after CUDA has let go of it. */
START_TEST(opengl_imports_a_shared_buffer) {
    EGLDisplay display = open_display();
    const float wanted[] = {1, 2, 3, 4, 5};
    float found[COUNT_OF(wanted)];
    osd_cuda_buffer *buffer = NULL;
    int32_t descriptor = -1;
    GLuint memory = 0, name = 0;
    ck_assert_int_ne(osd_cuda_buffer_create_shared(test_context, 0, SIZE_MAX / 2, &buffer, &descriptor, &test_error),
                     OSD_OK);
    ASSERT_OK(osd_cuda_buffer_create_shared(test_context, 0, sizeof wanted, &buffer, &descriptor, &test_error));
    ASSERT_FAILS(osd_cuda_buffers_map(&buffer, 1, NULL, &test_error), OSD_ERROR_INPUT, "not an OpenGL buffer");
    ((PFNGLCREATEMEMORYOBJECTSEXTPROC)eglGetProcAddress("glCreateMemoryObjectsEXT"))(1, &memory);
    ((PFNGLIMPORTMEMORYFDEXTPROC)eglGetProcAddress("glImportMemoryFdEXT"))(memory, osd_cuda_buffer_size_bytes(buffer),
                                                                           GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    glCreateBuffers(1, &name);
    ((PFNGLNAMEDBUFFERSTORAGEMEMEXTPROC)eglGetProcAddress("glNamedBufferStorageMemEXT"))(name, sizeof wanted, memory,
                                                                                         0);
    ASSERT_OK(osd_cuda_buffer_write(buffer, 0, wanted, sizeof wanted, NULL, &test_error));
    osd_cuda_buffer_destroy(buffer);
    read_back(name, found, sizeof found);
    ck_assert_mem_eq(found, wanted, sizeof wanted);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}
END_TEST

void test_add_all(TCase *tests) {
    TEST_EACH_METHOD(tests, opengl_reads_what_the_kernels_wrote);
    tcase_add_test(tests, opengl_imports_a_shared_buffer);
}
