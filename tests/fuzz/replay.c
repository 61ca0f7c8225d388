/* Runs a fuzzer on the files that are named, without libFuzzer. */
#include "fuzz.h"

#include <stdio.h>

int main(int count, char **arguments) {
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < count; ++i) {
        FILE *file = fopen(arguments[i], "rb");
        if (file == NULL) return 1;
        LLVMFuzzerTestOneInput(bytes, fread(bytes, 1, sizeof bytes, file));
        fclose(file);
    }
    return count < 2;
}
