// Parsing a server's certificates is a fifth of a probe, and they seldom change. libssl has no callback for that, so this
// program has its own `d2i_X509`, which the dynamic linker prefers to libcrypto's. Outside `pw_do_handshake`, and for
// bytes that are not known, it does just what libcrypto's does.
#define OPENSSL_NO_DEPRECATED
#include "tuning.h"

#include <openssl/ssl.h>

static _Thread_local pw_certificate_lookup *lookup;
static _Thread_local void *lookup_context;

int pw_do_handshake(SSL *connection, pw_certificate_lookup *find, void *context) {
    lookup = find;
    lookup_context = context;
    int status = SSL_do_handshake(connection);
    lookup = NULL;
    return status;
}

X509 *d2i_X509(X509 **result, const unsigned char **cursor, long size) {
    X509 *known = lookup && size > 0 ? lookup(lookup_context, *cursor, size) : NULL;
    if (!known || !X509_up_ref(known))
        return (X509 *)ASN1_item_d2i((ASN1_VALUE **)result, cursor, size, ASN1_ITEM_rptr(X509));
    if (result) {
        X509_free(*result);
        *result = known;
    }
    *cursor += size;
    return known;
}
