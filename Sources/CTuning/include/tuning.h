// What makes OpenSSL cheaper to use for thousands of handshakes.
#include <openssl/types.h>

/// The library context for certificates and probes. NULL, which means the default one, if it cannot be made.
/// It reuses its key share, so no connection that carries a secret may use it.
OSSL_LIB_CTX *pw_slim_context(void);

/// The certificate that was parsed from exactly these bytes, or NULL. The reference stays the lookup's.
typedef X509 *pw_certificate_lookup(void *context, const unsigned char *der, long size);

/// `SSL_do_handshake`, which parses only those of the server's certificates that `find` does not have.
int pw_do_handshake(SSL *connection, pw_certificate_lookup *find, void *context);
