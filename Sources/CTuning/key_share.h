#include <openssl/core_dispatch.h>

/// The key management `real`, changed to make one key pair and then hand out copies. Call it once.
const OSSL_DISPATCH *pw_with_one_key(const OSSL_DISPATCH *real);
