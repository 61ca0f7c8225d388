// What translated C stands on: memory by address, and the few functions of the C library that the rules call.
//
// A shader may first define EXACT as `precise`, so that nothing is fused and quotients are rounded as in C; and
// SHARES_BUFFERS, if its threads read from buffers what others of their workgroup wrote.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_ARB_gpu_shader_int64 : require

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 64;
layout(constant_id = 1) const bool CUTS_LOOPS = false;

#ifdef SHARES_BUFFERS
#define COHERENT coherent
#else
#define COHERENT
#endif

// ---- The device's memory ----

// Each holds one value, so no offset within a buffer is ever limited to 32 bits.
layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer word_at { uint value; };
layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer quad_at { uvec4 value; };

uint load_word(uint64_t address) { return word_at(address).value; }
uvec4 load_quad(uint64_t address) { return quad_at(address).value; }
void store_word(uint64_t address, uint value) { word_at(address).value = value; }

// Bytes and halves are parts of words, since storing them alone is an optional feature.
uint load_bits(uint64_t address, int count) {
    return bitfieldExtract(load_word(address & ~3ul), 8 * int(uint(address) & 3u), count);
}

void store_bits(uint64_t address, int count, uint value) {
    const int first = 8 * int(uint(address) & 3u);
    atomicAnd(word_at(address & ~3ul).value, bitfieldInsert(~0u, 0u, first, count));
    atomicOr(word_at(address & ~3ul).value, value << first);
}

// ---- <string.h> and <math.h> ----

void memcpy(uint64_t to, uint64_t from, uint64_t size) { // of whole words
    for (uint at = 0; at < uint(size); at += 4) store_word(to + at, load_word(from + at));
}

#define ceilf ceil
#define fabsf abs
#define floorf floor
#define fmaf fma
#define fmaxf max
#define fminf min
#define sqrtf sqrt

float copysignf(float size, float sign_of) {
    return uintBitsToFloat(bitfieldInsert(floatBitsToUint(sign_of), floatBitsToUint(size), 0, 31));
}

// Vulkan lets `cos` be wrong by 2^-11. This is -sin(|x| - pi / 2), with x first brought within pi of 0; Taylor's series
// to the 13th power is then within 1e-9.
float cosf(float x) {
    const float pi = 3.14159265359, y = abs(x - 2 * pi * round(x / (2 * pi))) - pi / 2;
    float series = 1;
    [[unroll]] for (int n = 12; n > 0; n -= 2) series = 1 - series * y * y * (1.0 / float(n * (n + 1)));
    return -y * series;
}

#ifdef EXACT
// Vulkan lets a quotient be wrong by 2.5 units in the last place. A step of Newton's method makes x / x exactly 1.
precise float divide(float a, float b) {
    precise const float rough = a / b, better = rough + fma(-rough, b, a) / b;
    return isnan(better) || isinf(better) ? rough : better;
}
#else
#define EXACT
float divide(float a, float b) { return a / b; }
#endif

// ---- Loops that are cut short ----

// Mesa's software device ends every loop at its first turn once a thread has made 65,535 turns in all. Each shader ends
// with this loop of two turns, so that the host reports such a result as an error.
void check_loops(uint64_t alarm) {
    if (!CUTS_LOOPS) return;
    uint turns = 0; // the address is even, which no compiler can know
    [[dont_unroll]] for (uint64_t bits = 3ul << (uint(alarm) & 1u); bits != 0; bits >>= 1) ++turns;
    if (turns != 2) store_word(alarm, 1);
}
