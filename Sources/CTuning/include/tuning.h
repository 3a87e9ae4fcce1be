#include <openssl/types.h>

/// The library context for certificates and probes. NULL, which means the default one, unless this is OpenSSL 3.0.
OSSL_LIB_CTX *pw_slim_context(void);
