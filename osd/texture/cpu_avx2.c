#include "texture/cpu_encode.h"

void osd_encode_avx2(void *job, uint32_t begin, uint32_t end) { osd_encode_range(job, begin, end); }
