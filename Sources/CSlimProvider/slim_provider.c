// For every certificate that it parses, OpenSSL 3.0 sets up each key decoder and key manager that it has, and that
// costs more than a signature check. This provider is the default one, less those that no certificate's key needs.
#define OPENSSL_NO_DEPRECATED
#include "slim_provider.h"

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <string.h>

enum { most_algorithms = 32 };

static OSSL_PROVIDER *whole;
static OSSL_LIB_CTX *context;
static OSSL_ALGORITHM decoders[most_algorithms], managers[most_algorithms];

static int is_named(const OSSL_ALGORITHM *algorithm, const char *const *names) {
    size_t length = strcspn(algorithm->algorithm_names, ":");
    for (; *names; names++)
        if (strlen(*names) == length && strncmp(algorithm->algorithm_names, *names, length) == 0) return 1;
    return 0;
}

static void keep(int operation, const char *const *names, const char *property, OSSL_ALGORITHM *kept) {
    int no_cache = 0, count = 0;
    for (const OSSL_ALGORITHM *next = OSSL_PROVIDER_query_operation(whole, operation, &no_cache);
         next && next->algorithm_names && count < most_algorithms - 1; next++)
        if (is_named(next, names) && strstr(next->property_definition, property)) kept[count++] = *next;
}

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache) {
    (void)provider;
    *no_cache = 0;
    if (operation == OSSL_OP_DECODER) return decoders;
    return operation == OSSL_OP_KEYMGMT ? managers : OSSL_PROVIDER_query_operation(whole, operation, no_cache);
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
    static const char *const signing[] = {"RSA", "RSA-PSS", "EC", "ED25519", "ED448", NULL};
    static const char *const used[] = {"RSA", "RSA-PSS", "EC", "ED25519", "ED448", "X25519", "DH", "HMAC", NULL};
    if (!(whole = OSSL_PROVIDER_try_load(NULL, "default", 1))) return;
    keep(OSSL_OP_DECODER, signing, "structure=SubjectPublicKeyInfo", decoders);
    keep(OSSL_OP_KEYMGMT, used, "", managers);
    OSSL_LIB_CTX *made = OSSL_LIB_CTX_new();
    if (made && OSSL_PROVIDER_add_builtin(made, "slim", start) && OSSL_PROVIDER_load(made, "slim")) context = made;
}

OSSL_LIB_CTX *pw_slim_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make);
    return context;
}
