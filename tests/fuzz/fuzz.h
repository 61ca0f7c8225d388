/* What the fuzzers share. */
#ifndef OSD_TESTS_FUZZ_H
#define OSD_TESTS_FUZZ_H

#include <osd/osd.h>
#include <stdbool.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern osd_error fuzz_error;

/* With one thread and little memory. */
osd_context *fuzz_context(void);
/* The path of a file in memory that holds the bytes. */
const char *fuzz_file(const uint8_t *data, size_t size);
/* Aborts unless the claim holds. */
void fuzz_require(bool holds, const char *claim);
/* A failure must have a cause, with no control characters. */
bool fuzz_succeeded(osd_status status);
/* Refines a mesh that was read, and destroys it. */
void fuzz_use_mesh(osd_mesh *mesh, uint32_t choice);

#endif
