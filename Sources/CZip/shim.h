// zlib's minizip. An archive in memory is read through the C library's stream for it.
#include <minizip/unzip.h>
#include <stdio.h>

static inline voidpf pw_zip_stream(voidpf opaque, const void *stream, int mode) { return (voidpf)stream; }

// It takes over `stream`, whether it succeeds or not.
static inline unzFile pw_zip_open_stream(FILE *stream) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = pw_zip_stream;
    return unzOpen2_64(stream, &functions);
}
static inline unzFile pw_zip_open(const char *path) { return pw_zip_open_stream(fopen(path, "rbe")); }
static inline unzFile pw_zip_open_memory(void *bytes, size_t count) {
    return pw_zip_open_stream(fmemopen(bytes, count, "rb"));
}
