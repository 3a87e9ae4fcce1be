// What the program needs from any glibc since 2.34.
#include "glibc.h"

#include <stdlib.h>
#include <unistd.h>

static char **arguments;

// Swift looks for the arguments beside the environment, and loses them if a preloaded library has moved that.
__attribute__((constructor)) static void keep_arguments(int count, char **given) {
    (void)count;
    arguments = given;
}

char **pw_arguments(void) { return arguments; }

// Expat salts its hash tables with this, which came with glibc 2.36.
void arc4random_buf(void *bytes, size_t count) {
    enum { most_at_once = 256 };
    for (size_t done = 0; done < count; done += most_at_once)
        if (getentropy((char *)bytes + done, count - done < most_at_once ? count - done : most_at_once) != 0) abort();
}

// Swift's own library refers to this, and would get the version of glibc 2.35. Nothing calls it.
float hypotf(float x, float y) { return (float)__builtin_sqrt((double)x * x + (double)y * y); }
