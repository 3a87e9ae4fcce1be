// What makes OpenSSL cheaper to use for thousands of handshakes.
#include <openssl/types.h>

/// The library context for certificates and probes. NULL, which means the default one, if it cannot be made.
/// It reuses its key share, so no connection that carries a secret may use it.
OSSL_LIB_CTX *pw_slim_context(void);
