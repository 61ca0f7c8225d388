#include "mtl.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* UTF-16 shows in its mark. Its units grow by half at most. */
static char *copy_as_utf8(const char *bytes, size_t size) {
    char *text = calloc(3 * size + 2, 1);
    if (text == NULL) return NULL;
    const bool is_wide = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    char *from = memcpy(is_wide ? text + 2 * size + 1 : text, bytes, size), *to = text;
    iconv_t converter = is_wide ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!is_wide || (intptr_t)converter == -1) return text;
    size_t room = 2 * size;
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
    return text;
}

/* The rest of the line if it starts with the keyword, and otherwise NULL. */
static char *after(char *line, const char *keyword) {
    line += strspn(line, " \t\xEF\xBB\xBF");
    if (strncasecmp(line, keyword, strlen(keyword)) != 0 || !isspace((unsigned char)line[strlen(keyword)])) return NULL;
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);) *--end = '\0';
    line += strlen(keyword);
    return line + strspn(line, " \t");
}

/* Passes over options such as "-s 1 1 1" and "-clamp on". The name may hold spaces. */
static const char *file_name(const char *words) {
    for (bool in_option = false; strpbrk(words, " \t") != NULL; words += strspn(words, " \t")) {
        const size_t length = strcspn(words, " \t");
        const bool is_value = strspn(words, "0123456789.,+-eE") == length || strncmp(words, "on ", 3) == 0 ||
                              strncmp(words, "off ", 4) == 0;
        in_option = words[0] == '-' || (in_option && is_value);
        if (!in_option) break;
        words += length;
    }
    return words;
}

static void read_line(char *line, view_mtl *item) {
    char *rest = after(line, "Kd");
    for (char *comma = rest != NULL ? strchr(rest, ',') : NULL; comma != NULL; comma = strchr(comma, ',')) *comma = '.';
    for (uint32_t i = 0; rest != NULL && i < 3; ++i) {
        const char *before = rest;
        const float value = strtof(before, &rest);
        item->colour[i] = rest != before || i == 0 ? value : item->colour[0]; /* one number is a grey */
        if (i == 0) item->has_colour = rest != before;
    }
    if ((rest = after(line, "map_Kd")) != NULL) item->texture = file_name(rest);
    if ((rest = after(line, "norm")) != NULL) item->normals = file_name(rest);
}

char *view_mtl_parse(const char *bytes, size_t size, const osd_labels *names, view_mtl *items) {
    char *text = copy_as_utf8(bytes, size), *next = NULL;
    view_mtl *current = NULL;
    for (char *line = text != NULL ? strtok_r(text, "\r\n", &next) : NULL; line != NULL;
         line = strtok_r(NULL, "\r\n", &next)) {
        const char *name = after(line, "newmtl");
        if (name != NULL) current = NULL;
        for (size_t i = 0; name != NULL && i < names->name_count; ++i)
            if (strcmp(names->names[i], name) == 0) current = &items[i];
        if (current != NULL) read_line(line, current);
    }
    return text;
}
