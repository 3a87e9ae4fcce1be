// zlib's minizip. An archive in memory is read through the C library's stream for it.
#include <minizip/unzip.h>
#include <stdio.h>
#include <string.h>

static inline voidpf pw_zip_stream(voidpf opaque, const void *stream, int mode) { return (voidpf)stream; }

// It takes over `stream`, whether it succeeds or not.
static inline unzFile pw_zip_open_stream(FILE *stream) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = pw_zip_stream;
    return unzOpen2_64(stream, &functions);
}

// Whether a record of the directory starts there.
static inline int pw_zip_has_record_at(FILE *stream, ZPOS64_T offset) {
    char mark[4];
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0 && fread(mark, 1, 4, stream) == 4 && !memcmp(mark, "PK\1\2", 4);
}
