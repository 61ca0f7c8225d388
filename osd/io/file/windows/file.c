#include "io/file/file.h"

#include <string.h>
#include <wchar.h>
#include <windows.h>

enum { MOST_AT_ONCE = 1 << 30, NAME_ROOM = 40, NAME_ATTEMPTS = 1000, LONGEST_PATH = 1 << 15 };

static osd_status system_error(const char *path, const char *action, osd_error *error) {
    const DWORD code = GetLastError();
    wchar_t wide[128] = L"";
    char cause[3 * 128] = "";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                   code, 0, wide, 128, NULL);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, cause, sizeof cause, NULL, NULL);
    return OSD_FAIL_AT(error, OSD_ERROR_FILE, path, 0, "cannot %s: %s(error %lu)", action, cause, code);
}

/* With NAME_ROOM to spare. */
static osd_status widen(const char *path, osd_pool *pool, wchar_t **out, osd_error *error) {
    const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    if (count == 0) return system_error(path, "read the name as UTF-8", error);
    *out = OSD_NEW(pool, wchar_t, (uint64_t)count + NAME_ROOM);
    if (*out == NULL) return OSD_NO_MEMORY(error);
    MultiByteToWideChar(CP_UTF8, 0, path, -1, *out, count);
    return OSD_OK;
}

static DWORD piece_of(size_t size) { return size < MOST_AT_ONCE ? (DWORD)size : MOST_AT_ONCE; }

static osd_status read_all(HANDLE file, const char *path, osd_pool *pool, const char **bytes, size_t *size,
                           osd_error *error) {
    LARGE_INTEGER length;
    if (!GetFileSizeEx(file, &length)) return system_error(path, "read", error);
    char *buffer = OSD_NEW(pool, char, (uint64_t)length.QuadPart);
    if (buffer == NULL)
        return OSD_FAIL_AT(error, OSD_ERROR_MEMORY, path, 0, "it does not fit in memory, or in the memory limit");
    *bytes = buffer;
    *size = 0;
    for (DWORD got = 1; got != 0; *size += got)
        if (!ReadFile(file, buffer + *size, piece_of((size_t)length.QuadPart - *size), &got, NULL))
            return system_error(path, "read", error);
    return OSD_OK;
}

osd_status osd_file_read(const char *path, osd_pool *pool, const char **bytes, size_t *size, osd_error *error) {
    wchar_t *name = NULL;
    OSD_TRY(widen(path, pool, &name, error));
    const DWORD attributes = GetFileAttributesW(name);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
        return OSD_FAIL_AT(error, OSD_ERROR_FILE, path, 0, "cannot read: it is a folder");
    HANDLE file = CreateFileW(name, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN, NULL);
    if (file == INVALID_HANDLE_VALUE) return system_error(path, "open", error);
    const osd_status status = read_all(file, path, pool, bytes, size, error);
    CloseHandle(file);
    return status;
}

/* The last part of a path. */
static wchar_t *name_in(wchar_t *path) {
    wchar_t *name = path + wcslen(path);
    while (name != path && wcschr(L"/\\:", name[-1]) == NULL) --name;
    return name;
}

/* Opens a file or a folder only to ask about it, following links. */
static HANDLE open_to_ask(const wchar_t *path) {
    return CreateFileW(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

osd_status osd_file_real_path(const char *path, osd_pool *pool, const char **out, osd_error *error) {
    wchar_t *wide = NULL, *final = OSD_NEW(pool, wchar_t, LONGEST_PATH);
    char *real = OSD_NEW(pool, char, 3 * (uint64_t)LONGEST_PATH);
    if (final == NULL || real == NULL) return OSD_NO_MEMORY(error);
    *out = NULL;
    const osd_status status = widen(path, pool, &wide, NULL);
    if (status != OSD_OK) return status == OSD_ERROR_MEMORY ? OSD_NO_MEMORY(error) : OSD_OK;
    HANDLE file = open_to_ask(wide);
    if (file == INVALID_HANDLE_VALUE) return OSD_OK;
    const DWORD length = GetFinalPathNameByHandleW(file, final, LONGEST_PATH, FILE_NAME_NORMALIZED);
    CloseHandle(file);
    if (length != 0 && length < LONGEST_PATH &&
        WideCharToMultiByte(CP_UTF8, 0, final, -1, real, 3 * LONGEST_PATH, NULL, NULL) != 0)
        *out = real;
    return OSD_OK;
}

static bool ask(const wchar_t *path, BY_HANDLE_FILE_INFORMATION *facts) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE) return false;
    const bool known = GetFileInformationByHandle(file, facts);
    CloseHandle(file);
    return known;
}

osd_status osd_file_look_up(const char *path, osd_pool *pool, osd_file_info *out, osd_error *error) {
    BY_HANDLE_FILE_INFORMATION facts;
    wchar_t *wide = NULL;
    *out = (osd_file_info){0};
    OSD_TRY(widen(path, pool, &wide, error));
    if (ask(wide, &facts)) {
        out->is_regular = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
        out->size_bytes = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    } else {
        wchar_t *name = name_in(wide);
        const int length = (int)wcslen(name); /* whose case does not tell files apart */
        LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, name, length, name, length);
        out->identity.name_hash = OSD_NAME_HASH;
        for (int i = 0; i < length; ++i) out->identity.name_hash = osd_name_hash(out->identity.name_hash, name[i]);
        name[0] = L'.', name[1] = L'\0';
        if (!ask(wide, &facts)) return system_error(path, "find its folder", error);
    }
    out->identity.volume = facts.dwVolumeSerialNumber;
    out->identity.number = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
    return OSD_OK;
}

osd_status osd_file_folder(const char *path, osd_pool *pool, const char **out, osd_error *error) {
    wchar_t *wide = NULL, *full = OSD_NEW(pool, wchar_t, LONGEST_PATH);
    char *folder = OSD_NEW(pool, char, 3 * (size_t)LONGEST_PATH);
    if (full == NULL || folder == NULL) return OSD_NO_MEMORY(error);
    OSD_TRY(widen(path, pool, &wide, error));
    *out = NULL;
    const DWORD length = GetFullPathNameW(wide, LONGEST_PATH, full, NULL);
    if (length == 0 || length >= LONGEST_PATH) return OSD_OK;
    *name_in(full) = L'\0';
    if (WideCharToMultiByte(CP_UTF8, 0, full, -1, folder, 3 * LONGEST_PATH, NULL, NULL) == 0) return OSD_OK;
    for (char *at = folder; (at = strchr(at, '\\')) != NULL;) *at = '/';
    *out = folder;
    return OSD_OK;
}

/* Refuses what cannot be replaced, and makes the destination the file that a link leads to. */
static osd_status find_destination(osd_draft *draft, osd_pool *pool, osd_error *error) {
    const DWORD attributes = GetFileAttributesW(draft->destination);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? OSD_OK : system_error(draft->path, "write", error);
    if ((attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) != 0)
        return OSD_FAIL_AT(error, OSD_ERROR_FILE, draft->path, 0, "cannot write: it is a folder, or read-only");
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return OSD_OK;
    wchar_t *target = OSD_NEW(pool, wchar_t, LONGEST_PATH);
    if (target == NULL) return OSD_NO_MEMORY(error);
    HANDLE file = open_to_ask(draft->destination);
    if (file == INVALID_HANDLE_VALUE) return system_error(draft->path, "follow the link", error);
    const bool found = GetFinalPathNameByHandleW(file, target, LONGEST_PATH, FILE_NAME_NORMALIZED) != 0;
    const osd_status status = found ? OSD_OK : system_error(draft->path, "follow the link", error);
    CloseHandle(file);
    draft->destination = target;
    return status;
}

osd_status osd_draft_open(osd_draft *draft, const char *path, osd_pool *pool, osd_error *error) {
    *draft = (osd_draft){.path = path, .context = pool->context};
    if (!osd_draft_report(draft, 0)) return OSD_CANCELLED(error);
    OSD_TRY(widen(path, pool, &draft->destination, error));
    OSD_TRY(find_destination(draft, pool, error));
    const size_t length = wcslen(draft->destination);
    draft->temporary = OSD_NEW(pool, wchar_t, length + NAME_ROOM);
    if (draft->temporary == NULL) return OSD_NO_MEMORY(error);
    wchar_t *name = name_in(wmemcpy(draft->temporary, draft->destination, length + 1));
    for (uint32_t attempt = 0; attempt < NAME_ATTEMPTS; ++attempt) {
        swprintf(name, NAME_ROOM, L".osier-%lu-%u.tmp", GetCurrentProcessId(), attempt);
        draft->descriptor =
            CreateFileW(draft->temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
        if (draft->descriptor != INVALID_HANDLE_VALUE) return OSD_OK;
        if (GetLastError() != ERROR_FILE_EXISTS) break;
    }
    return system_error(path, "write", error);
}

osd_status osd_draft_write(osd_draft *draft, const char *bytes, size_t size, osd_error *error) {
    for (DWORD written = 0; size != 0; bytes += written, size -= written)
        if (!WriteFile(draft->descriptor, bytes, piece_of(size), &written, NULL))
            return system_error(draft->path, "write", error);
    return OSD_OK;
}

osd_status osd_draft_close(osd_draft *draft, osd_status status, osd_error *error) {
    if (status == OSD_OK && !FlushFileBuffers(draft->descriptor)) status = system_error(draft->path, "write", error);
    if (status == OSD_OK && !osd_draft_report(draft, 1)) status = OSD_CANCELLED(error);
    CloseHandle(draft->descriptor);
    if (status == OSD_OK && !MoveFileExW(draft->temporary, draft->destination, MOVEFILE_REPLACE_EXISTING))
        status = system_error(draft->path, "write", error);
    if (status != OSD_OK) DeleteFileW(draft->temporary);
    return status;
}
