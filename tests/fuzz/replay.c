/* Stands in for libFuzzer in an ordinary build: runs the target once on each file named. */
#include <stdio.h>

#include "base/buffer.h"
#include "fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        struct arena arena = {0};
        struct buffer input = {.arena = &arena};
        for (size_t size; (size = fread(buffer_reserve(&input, BUFSIZ), 1, BUFSIZ, file)) > 0;)
            input.size += size;
        fclose(file);
        puts(argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        arena_free(&arena);
    }
    return argc > 1 ? 0 : 2;
}
