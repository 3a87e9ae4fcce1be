// An OpenSSL library context for parsing certificates and for TLS. Null, which means the default one, if it cannot be made.
struct ossl_lib_ctx_st *pw_slim_context(void);
