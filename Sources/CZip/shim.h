// libzip. Its versions differ in which pointers they declare as never null, so these leave that unsaid.
#include <zip.h>

static inline zip_t *pw_zip_open_memory(const void *bytes, size_t count) {
    zip_source_t *source = zip_source_buffer_create(bytes, count, 0, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive) zip_source_free(source);
    return archive;
}
