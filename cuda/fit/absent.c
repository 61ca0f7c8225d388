/* Stands in for this folder in a build without CUDA. */
#include "fit/machine.h"

osd_status osd_cuda_machine(const osd_machine **out, osd_error *error) {
    *out = NULL;
    return osd_cuda_stream_wait(0, NULL, error); /* which says so */
}
