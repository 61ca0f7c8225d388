#include "images.h"

#include <GL/glew.h>

static GLenum compressed_format(osd_block_format format, bool srgb) {
    static const GLenum s3tc[][2] = {{GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT},
                                     {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT},
                                     {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT}};
    if (format == OSD_BC4 || format == OSD_BC5)
        return format == OSD_BC4 ? GL_COMPRESSED_RED_RGTC1 : GL_COMPRESSED_RG_RGTC2;
    if (format == OSD_CTX1 || !GLEW_EXT_texture_compression_s3tc) return 0;
    return s3tc[format < OSD_BC2 ? 0 : format == OSD_BC2 ? 1 : 2][srgb];
}

static void upload(const osd_pixels *p, GLint level, bool srgb) {
    glTexImage2D(GL_TEXTURE_2D, level, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, (GLsizei)p->width, (GLsizei)p->height, 0,
                 GL_RGBA, GL_UNSIGNED_BYTE, p->data);
}

static osd_status upload_blocks(const osd_texture *texture, bool srgb, view_texture *out, osd_error *error) {
    osd_texture_info info = {.struct_size = sizeof info};
    APP_TRY(osd_texture_describe(texture, &info, error));
    const GLenum format = compressed_format(info.format, srgb);
    out->lacks_z = info.format == OSD_BC5 || info.format == OSD_BC3N;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, (GLint)info.level_count - 1);
    if (format != 0 && info.format == OSD_BC3N) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ALPHA);
    if (info.format == OSD_BC4)
        glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, (const GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
    for (uint32_t i = 0; i < info.level_count; ++i) {
        const osd_texture_level l = info.levels[i];
        if (format != 0) {
            glCompressedTexImage2D(GL_TEXTURE_2D, (GLint)i, format, (GLsizei)l.width, (GLsizei)l.height, 0,
                                   (GLsizei)l.size_bytes, l.blocks);
            continue;
        }
        const size_t size = 4 * (size_t)l.width * l.height;
        uint8_t *pixels = VIEW_NEW(uint8_t, size);
        const osd_status status =
            pixels != NULL ? osd_texture_decode(texture, i, NULL, pixels, size, error) : view_no_memory(error);
        if (status == OSD_OK) upload(&(osd_pixels){pixels, l.width, l.height, 0}, (GLint)i, srgb);
        free(pixels);
        APP_TRY(status);
    }
    return OSD_OK;
}

/* Takes one of the two, and destroys it. */
static osd_status make_texture(const char *path, osd_texture *texture, osd_image *image, bool holds_normals,
                               view_texture *out, osd_error *error) {
    glGenTextures(1, &out->name);
    glBindTexture(GL_TEXTURE_2D, out->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    osd_status status = texture != NULL ? upload_blocks(texture, !holds_normals, out, error) : OSD_OK;
    if (image != NULL) upload(&image->pixels, 0, !holds_normals), glGenerateMipmap(GL_TEXTURE_2D);
    osd_texture_destroy(texture);
    osd_image_destroy(image);
    while (glGetError() != GL_NO_ERROR)
        status = app_fail(error, OSD_ERROR_DEVICE, "%s: it is too large for OpenGL", path);
    if (status != OSD_OK) view_texture_free(out);
    return status;
}

osd_status view_texture_load(osd_context *context, const char *path, bool holds_normals, view_texture *out,
                             osd_error *error) {
    osd_texture *texture = NULL;
    osd_image *image = NULL;
    APP_TRY(app_has_ending(path, ".dds") ? osd_texture_read(context, path, &texture, error)
                                         : osd_image_read(context, path, &image, error));
    return make_texture(path, texture, image, holds_normals, out, error);
}

osd_status view_texture_parse(osd_context *context, const void *bytes, size_t size, bool holds_normals,
                              view_texture *out, osd_error *error) {
    static const char name[] = "an image";
    osd_image *image = NULL;
    APP_TRY(osd_image_parse(context, name, bytes, size, &image, error));
    return make_texture(name, NULL, image, holds_normals, out, error);
}

void view_texture_free(view_texture *texture) {
    if (texture->name != 0) glDeleteTextures(1, &texture->name);
    *texture = (view_texture){0};
}
