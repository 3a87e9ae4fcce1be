// OpenSSL, with a function for each macro and variadic call that Swift cannot import.
#define OPENSSL_NO_DEPRECATED
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/ocsp.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/pkcs7.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

static inline void pw_free(void *memory) { OPENSSL_free(memory); }
static inline long pw_bio_contents(BIO *bio, char **bytes) { return BIO_get_mem_data(bio, bytes); }
static inline int pw_error_reason(unsigned long error) { return ERR_GET_REASON(error); }
static inline int pw_print_name(BIO *bio, const X509_NAME *name) {
    return X509_NAME_print_ex(bio, name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
}

static inline STACK_OF(X509) *pw_certificates_new(void) { return sk_X509_new_null(); }
static inline void pw_certificates_push(STACK_OF(X509) *stack, X509 *item) { sk_X509_push(stack, item); }
static inline int pw_certificates_count(const STACK_OF(X509) *stack) { return stack ? sk_X509_num(stack) : 0; }
static inline X509 *pw_certificates_at(const STACK_OF(X509) *stack, int index) { return sk_X509_value(stack, index); }
static inline void pw_certificates_free(STACK_OF(X509) *stack) { sk_X509_free(stack); }
static inline void pw_certificates_free_all(STACK_OF(X509) *stack) { sk_X509_pop_free(stack, X509_free); }
static inline STACK_OF(X509) *pw_pkcs7_certificates(PKCS7 *bundle) {
    return PKCS7_type_is_signed(bundle) && bundle->d.sign ? bundle->d.sign->cert : NULL;
}

static inline GENERAL_NAMES *pw_alternative_names(X509 *certificate) {
    return (GENERAL_NAMES *)X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
}
static inline GENERAL_NAMES *pw_requested_names(X509_REQ *request) {
    STACK_OF(X509_EXTENSION) *all = X509_REQ_get_extensions(request);
    GENERAL_NAMES *names = (GENERAL_NAMES *)X509V3_get_d2i(all, NID_subject_alt_name, NULL, NULL);
    sk_X509_EXTENSION_pop_free(all, X509_EXTENSION_free);
    return names;
}
static inline int pw_names_count(const GENERAL_NAMES *names) { return names ? sk_GENERAL_NAME_num(names) : 0; }
static inline const ASN1_STRING *pw_names_at(const GENERAL_NAMES *names, int index, int wanted) {
    int type = 0;
    void *value = GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(names, index), &type);
    return type == wanted ? (const ASN1_STRING *)value : NULL;
}
static inline int pw_has_issuer_url(X509 *certificate) {
    AUTHORITY_INFO_ACCESS *all = (AUTHORITY_INFO_ACCESS *)X509_get_ext_d2i(certificate, NID_info_access, NULL, NULL);
    int found = 0;
    for (int index = 0; all && index < sk_ACCESS_DESCRIPTION_num(all); index++)
        found |= OBJ_obj2nid(sk_ACCESS_DESCRIPTION_value(all, index)->method) == NID_ad_ca_issuers;
    AUTHORITY_INFO_ACCESS_free(all);
    return found;
}

// The names of one of the certificate's distribution points, or null. The caller frees them.
static inline GENERAL_NAMES *pw_distribution_names(X509 *certificate, int index) {
    CRL_DIST_POINTS *all = (CRL_DIST_POINTS *)X509_get_ext_d2i(certificate, NID_crl_distribution_points, NULL, NULL);
    DIST_POINT *point = all && index < sk_DIST_POINT_num(all) ? sk_DIST_POINT_value(all, index) : NULL;
    GENERAL_NAMES *names = NULL;
    if (point && point->distpoint && point->distpoint->type == 0) {
        names = point->distpoint->name.fullname;
        point->distpoint->name.fullname = NULL;
    }
    CRL_DIST_POINTS_free(all);
    return names;
}
static inline int pw_revoked_count(X509_CRL *list) { return sk_X509_REVOKED_num(X509_CRL_get_REVOKED(list)); }
static inline X509_REVOKED *pw_revoked_at(X509_CRL *list, int index) {
    return sk_X509_REVOKED_value(X509_CRL_get_REVOKED(list), index);
}
static inline int pw_revoked_reason(X509_REVOKED *entry) {
    ASN1_ENUMERATED *value = (ASN1_ENUMERATED *)X509_REVOKED_get_ext_d2i(entry, NID_crl_reason, NULL, NULL);
    int reason = value ? (int)ASN1_ENUMERATED_get(value) : CRL_REASON_UNSPECIFIED;
    ASN1_ENUMERATED_free(value);
    return reason;
}

static inline int pw_timestamp_count(X509 *certificate) {
    STACK_OF(SCT) *all = (STACK_OF(SCT) *)X509_get_ext_d2i(certificate, NID_ct_precert_scts, NULL, NULL);
    int count = all ? sk_SCT_num(all) : 0;
    SCT_LIST_free(all);
    return count;
}
// Gives a certificate an empty signature, without which OpenSSL cannot encode it.
static inline void pw_leave_unsigned(X509 *certificate) {
    const X509_ALGOR *outer = NULL;
    X509_get0_signature(NULL, &outer, certificate);
    ASN1_OBJECT *algorithm = OBJ_nid2obj(NID_sha256WithRSAEncryption);
    X509_ALGOR_set0((X509_ALGOR *)outer, algorithm, V_ASN1_NULL, NULL);
    X509_ALGOR_set0((X509_ALGOR *)X509_get0_tbs_sigalg(certificate), algorithm, V_ASN1_NULL, NULL);
}

static inline int pw_request_names(X509_REQ *request, const char *names) {
    STACK_OF(X509_EXTENSION) *all = sk_X509_EXTENSION_new_null();
    X509_EXTENSION *made = X509V3_EXT_nconf_nid(NULL, NULL, NID_subject_alt_name, names);
    int done = made && sk_X509_EXTENSION_push(all, made) && X509_REQ_add_extensions(request, all);
    sk_X509_EXTENSION_pop_free(all, X509_EXTENSION_free);
    return done;
}
static inline EVP_PKEY *pw_generate_ec(const char *curve) { return EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve); }
static inline EVP_PKEY *pw_generate_rsa(size_t bits) { return EVP_PKEY_Q_keygen(NULL, NULL, "RSA", bits); }
static inline EVP_PKEY *pw_generate_named(const char *name) { return EVP_PKEY_Q_keygen(NULL, NULL, name); }

static inline long pw_set_server_name(SSL *ssl, const char *name) { return SSL_set_tlsext_host_name(ssl, name); }
static inline long pw_set_signatures(SSL *ssl, const char *list) { return SSL_set1_sigalgs_list(ssl, list); }
static inline long pw_limit_version(SSL *ssl, int highest) { return SSL_set_max_proto_version(ssl, highest); }
static inline long pw_limit_groups(SSL *ssl, const char *list) { return SSL_set1_groups_list(ssl, list); }
static inline EVP_PKEY *pw_copy_key_share(SSL *ssl) {
    EVP_PKEY *key = NULL;
    return SSL_get_peer_tmp_key(ssl, &key) ? key : NULL;
}
static inline int pw_signature_digest(SSL *ssl) {
    int digest = NID_undef;
    SSL_get_peer_signature_nid(ssl, &digest);
    return digest;
}
static inline long pw_ask_for_staple(SSL *ssl) { return SSL_set_tlsext_status_type(ssl, TLSEXT_STATUSTYPE_ocsp); }
static inline long pw_staple(SSL *ssl, unsigned char **bytes) { return SSL_get_tlsext_status_ocsp_resp(ssl, bytes); }
static inline long pw_set_groups(SSL_CTX *context, const char *list) { return SSL_CTX_set1_groups_list(context, list); }
static inline long pw_add_chain_certificate(SSL_CTX *context, X509 *item) {
    return SSL_CTX_add1_chain_cert(context, item);
}
static inline void pw_set_versions(SSL_CTX *context, int lowest, int highest) {
    SSL_CTX_set_min_proto_version(context, lowest);
    SSL_CTX_set_max_proto_version(context, highest);
}
// Every handshake is a whole one, and sends only the certificates that it was given.
static inline void pw_use_whole_handshakes(SSL_CTX *context) {
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_LEGACY_SERVER_CONNECT);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN | SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context, 1);
}

// Declared here because <string.h> hides it unless the whole build defines _GNU_SOURCE.
extern void *memmem(const void *haystack, size_t size, const void *needle, size_t length);
static inline const void *pw_find(const void *haystack, size_t size, const void *needle, size_t length) {
    return memmem(haystack, size, needle, length);
}
