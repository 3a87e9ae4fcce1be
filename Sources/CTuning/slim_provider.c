// For every certificate that it parses, OpenSSL 3.0 walks through every algorithm that it has, and that costs more
// than a signature check. This provider is the default one, less what neither certificates nor TLS 1.2 and 1.3 use.
#define OPENSSL_NO_DEPRECATED
#include "tuning.h"

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <string.h>

enum { most_algorithms = 32 };

/// For these operations only the named algorithms stay. A name is the first of those that OpenSSL gives it.
static struct {
    int operation;
    const char *names[most_algorithms];
    const char *property;
    OSSL_ALGORITHM kept[most_algorithms];
} lists[] = {
    {OSSL_OP_DECODER, {"RSA", "RSA-PSS", "EC", "ED25519", "ED448"}, "structure=SubjectPublicKeyInfo"},
    {OSSL_OP_KEYMGMT, {"RSA", "RSA-PSS", "EC", "ED25519", "ED448", "X25519", "DH", "HMAC"}, ""},
    {OSSL_OP_KDF, {"TLS13-KDF", "TLS1-PRF"}, ""},
    {OSSL_OP_MAC, {"HMAC"}, ""},
    {OSSL_OP_CIPHER,
     {"AES-128-GCM", "AES-256-GCM", "ChaCha20-Poly1305", "AES-128-CBC", "AES-256-CBC", "AES-128-CCM", "AES-256-CCM",
      "ARIA-128-GCM", "ARIA-256-GCM", "CAMELLIA-128-CBC", "CAMELLIA-256-CBC", "DES-EDE3-CBC"},
     ""},
};
enum { list_count = sizeof lists / sizeof lists[0] };

static OSSL_PROVIDER *whole;
static OSSL_LIB_CTX *context;

static int is_named(const OSSL_ALGORITHM *algorithm, const char *const *names) {
    size_t length = strcspn(algorithm->algorithm_names, ":");
    for (; *names; names++)
        if (strlen(*names) == length && strncmp(algorithm->algorithm_names, *names, length) == 0) return 1;
    return 0;
}

static void fill(int list) {
    int no_cache = 0, count = 0;
    for (const OSSL_ALGORITHM *next = OSSL_PROVIDER_query_operation(whole, lists[list].operation, &no_cache);
         next && next->algorithm_names && count < most_algorithms - 1; next++) {
        if (is_named(next, lists[list].names) && strstr(next->property_definition, lists[list].property))
            lists[list].kept[count++] = *next;
    }
}

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache) {
    (void)provider;
    *no_cache = 0;
    for (int list = 0; list < list_count; list++)
        if (lists[list].operation == operation) return lists[list].kept;
    return OSSL_PROVIDER_query_operation(whole, operation, no_cache);
}

static int capabilities(void *provider, const char *name, OSSL_CALLBACK *callback, void *argument) {
    (void)provider;
    return OSSL_PROVIDER_get_capabilities(whole, name, callback, argument);
}

static int start(const OSSL_CORE_HANDLE *core, const OSSL_DISPATCH *in, const OSSL_DISPATCH **out, void **provider) {
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))query},
        {OSSL_FUNC_PROVIDER_GET_CAPABILITIES, (void (*)(void))capabilities},
        {0, NULL},
    };
    (void)core, (void)in;
    *out = functions;
    *provider = OSSL_PROVIDER_get0_provider_ctx(whole);
    return 1;
}

static void make(void) {
    // Later versions have algorithms that these lists lack, such as ML-DSA.
    if (OPENSSL_version_major() != 3 || OPENSSL_version_minor() != 0) return;
    if (!(whole = OSSL_PROVIDER_try_load(NULL, "default", 1))) return;
    for (int list = 0; list < list_count; list++) fill(list);
    OSSL_LIB_CTX *made = OSSL_LIB_CTX_new();
    if (made && OSSL_PROVIDER_add_builtin(made, "slim", start) && OSSL_PROVIDER_load(made, "slim")) context = made;
}

OSSL_LIB_CTX *pw_slim_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make);
    return context;
}
