// Making an X25519 key costs a handshake as much as using it. A probe sends nothing secret, and the server signs the
// hello's own random bytes, so one key can serve all the handshakes of a process.
#define OPENSSL_NO_DEPRECATED
#include "key_share.h"

#include <pthread.h>

enum { most_functions = 64 };

static OSSL_DISPATCH functions[most_functions];
static OSSL_FUNC_keymgmt_gen_init_fn *real_prepare;
static OSSL_FUNC_keymgmt_gen_fn *real_generate;
static OSSL_FUNC_keymgmt_dup_fn *duplicate;

/// OpenSSL also "generates" the empty object that will hold the server's key. It prepares and generates in one go.
static _Thread_local int wants_key_pair;

static void *prepare(void *provider, int selection, const OSSL_PARAM parameters[]) {
    wants_key_pair = (selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0;
    return real_prepare(provider, selection, parameters);
}

static void *generate(void *request, OSSL_CALLBACK *progress, void *argument) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *key;
    if (!wants_key_pair) return real_generate(request, progress, argument);
    pthread_mutex_lock(&lock);
    if (!key) key = real_generate(request, progress, argument);
    void *copy = key ? duplicate(key, OSSL_KEYMGMT_SELECT_ALL) : NULL;
    pthread_mutex_unlock(&lock);
    return copy;
}

const OSSL_DISPATCH *pw_with_one_key(const OSSL_DISPATCH *real) {
    int count = 0;
    for (; real[count].function_id && count < most_functions - 1; count++) {
        functions[count] = real[count];
        switch (real[count].function_id) {
        case OSSL_FUNC_KEYMGMT_GEN_INIT:
            real_prepare = OSSL_FUNC_keymgmt_gen_init(&real[count]);
            functions[count].function = (void (*)(void))prepare;
            break;
        case OSSL_FUNC_KEYMGMT_GEN:
            real_generate = OSSL_FUNC_keymgmt_gen(&real[count]);
            functions[count].function = (void (*)(void))generate;
            break;
        case OSSL_FUNC_KEYMGMT_DUP:
            duplicate = OSSL_FUNC_keymgmt_dup(&real[count]);
            break;
        }
    }
    return real_prepare && real_generate && duplicate && !real[count].function_id ? functions : real;
}
