/* Semaphores for OpenGL and CUDA to share. Neither can make one, so Vulkan does. */
#ifndef OSD_BENCH_SEMAPHORES_H
#define OSD_BENCH_SEMAPHORES_H

#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum { BENCH_SEMAPHORES = 2 };

typedef struct bench_semaphores {
    VkInstance instance;
    VkDevice device;
    VkSemaphore items[BENCH_SEMAPHORES];
} bench_semaphores;

/* On the GPU that has that UUID. */
bool bench_semaphores_create(const uint8_t uuid[VK_UUID_SIZE], bench_semaphores *out);
void bench_semaphores_destroy(bench_semaphores *s);
/* A new file descriptor, or -1. */
int32_t bench_semaphore_export(const bench_semaphores *s, uint32_t index);

#endif
