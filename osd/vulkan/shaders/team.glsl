// A workgroup as the team of kernels/team.h, and its shared memory by address. It uses no subgroup operation.

layout(constant_id = 2) const uint SHARED_WORDS = 1;
shared uint shared_words[SHARED_WORDS];

uint load_word(uint address) { return shared_words[address / 4]; }
void store_word(uint address, uint value) { shared_words[address / 4] = value; }
uint load_bits(uint address, int count) { return bitfieldExtract(load_word(address), 8 * int(address & 3u), count); }

void store_bits(uint address, int count, uint value) {
    const int first = 8 * int(address & 3u);
    atomicAnd(shared_words[address / 4], bitfieldInsert(~0u, 0u, first, count));
    atomicOr(shared_words[address / 4], value << first);
}

uint osd_team_lane() { return gl_LocalInvocationID.x; }
uint osd_team_size() { return THREADS; }

void osd_team_meet() {
#ifdef SHARES_BUFFERS
    groupMemoryBarrier();
#endif
    barrier();
}

shared int team_result;

void clear_team_result() {
    osd_team_meet();
    if (osd_team_lane() == 0) team_result = 0;
    barrier();
}

// Of values that are not negative, whose bits order as they do.
float osd_team_greatest(float own) {
    clear_team_result();
    atomicMax(team_result, floatBitsToInt(own));
    barrier();
    return intBitsToFloat(team_result);
}

uint osd_team_union(uint own) {
    clear_team_result();
    atomicOr(team_result, int(own));
    barrier();
    return uint(team_result);
}

// Hillis and Steele's scan. It takes the shared words, two for each thread.
uint64_t sum_of(uint lane) { return packUint2x32(uvec2(shared_words[lane], shared_words[THREADS + lane])); }

uint64_t osd_team_scan(uint64_t own, inout uint64_t total) {
    const uint lane = osd_team_lane();
    uint64_t sum = own;
    for (uint reach = 1; reach < 2 * THREADS; reach *= 2) {
        osd_team_meet();
        shared_words[lane] = uint(sum), shared_words[THREADS + lane] = uint(sum >> 32);
        barrier();
        if (lane >= reach) sum += sum_of(lane - reach);
    }
    total = sum_of(THREADS - 1);
    return sum - own;
}
