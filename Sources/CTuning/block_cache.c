// A handshake makes thousands of small allocations. glibc keeps only seven freed blocks of a size at hand, and the
// rest take its slow path. So each thread keeps more of those that OpenSSL frees. Every block is still malloc's own.
// mimalloc and tcmalloc save as much, but loading either adds 3 ms to every start.
#include <malloc.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <stdlib.h>

// The sanitizers must see every free.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

// glibc's blocks hold 8 bytes more than a multiple of 16, so list n holds those of 16 n + 8 bytes or a little more.
enum { step = 16, spare = 8, list_count = 128, most_list_bytes = 256 << 10 };

struct block {
    struct block *next;
};

static pthread_key_t at_thread_end;
static _Thread_local struct {
    struct block *lists[list_count];
    size_t bytes[list_count];
    enum { unused, in_use, ended } state;
} cache;

static void *allocate(size_t size, const char *file, int line) {
    (void)file, (void)line;
    if (size == 0) return NULL;
    if (size > (list_count - 1) * step) return malloc(size);
    size_t list = size <= spare ? 1 : (size - spare + step - 1) / step;
    struct block *block = cache.lists[list];
    if (!block) return malloc(list * step + spare);
    cache.lists[list] = block->next;
    cache.bytes[list] -= list * step;
    return block;
}

static void release(void *memory, const char *file, int line) {
    (void)file, (void)line;
    if (!memory) return;
    if (cache.state == unused) cache.state = pthread_setspecific(at_thread_end, &cache) == 0 ? in_use : ended;
    size_t list = (malloc_usable_size(memory) - spare) / step;
    if (cache.state == ended || list == 0 || list >= list_count || cache.bytes[list] > most_list_bytes)
        return free(memory);
    ((struct block *)memory)->next = cache.lists[list];
    cache.lists[list] = memory;
    cache.bytes[list] += list * step;
}

static void *resize(void *memory, size_t size, const char *file, int line) {
    if (!memory) return allocate(size, file, line);
    if (size > 0) return realloc(memory, size);
    release(memory, file, line);
    return NULL;
}

static void empty(void *ignored) {
    (void)ignored;
    cache.state = ended;
    for (size_t list = 0; list < list_count; list++)
        for (struct block *block; (block = cache.lists[list]); free(block)) cache.lists[list] = block->next;
}

// OpenSSL takes these only before its first allocation.
__attribute__((constructor)) static void install(void) {
    if (pthread_key_create(&at_thread_end, empty) == 0) CRYPTO_set_mem_functions(allocate, resize, release);
}

#endif
