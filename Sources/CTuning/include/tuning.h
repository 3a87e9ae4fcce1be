// What makes OpenSSL cheaper to use for thousands of handshakes.
#include <openssl/types.h>

/// The library context for certificates and handshakes. NULL, which means the default one, if it cannot be made.
OSSL_LIB_CTX *pw_slim_context(void);
