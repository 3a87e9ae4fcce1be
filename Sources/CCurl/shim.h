// libcurl, loaded on first use: linking it would add milliseconds to the start of every command.
#include <curl/curl.h>
#include <dlfcn.h>

static inline void *pw_curl_load(void) { return dlopen("libcurl.so.4", RTLD_NOW); }
#define PW_CURL(name) ((__typeof__(&name))dlsym(library, #name))

typedef size_t (*pw_curl_stream)(char *bytes, size_t size, size_t count, void *context);

static inline CURLcode pw_curl_start(void *library) { return PW_CURL(curl_global_init)(CURL_GLOBAL_DEFAULT); }
static inline void *pw_curl_new(void *library) { return PW_CURL(curl_easy_init)(); }
static inline void pw_curl_free(void *library, void *easy) { PW_CURL(curl_easy_cleanup)(easy); }
static inline CURLcode pw_curl_perform(void *library, void *easy) { return PW_CURL(curl_easy_perform)(easy); }
static inline const char *pw_curl_explain(void *library, CURLcode code) { return PW_CURL(curl_easy_strerror)(code); }
static inline void pw_curl_set_number(void *library, void *easy, CURLoption option, long value) {
    PW_CURL(curl_easy_setopt)(easy, option, value);
}
static inline void pw_curl_set_pointer(void *library, void *easy, CURLoption option, const void *value) {
    PW_CURL(curl_easy_setopt)(easy, option, value);
}
static inline void pw_curl_set_stream(void *library, void *easy, CURLoption option, pw_curl_stream value) {
    PW_CURL(curl_easy_setopt)(easy, option, value);
}
static inline void pw_curl_set_opener(void *library, void *easy, curl_opensocket_callback value) {
    PW_CURL(curl_easy_setopt)(easy, CURLOPT_OPENSOCKETFUNCTION, value);
}
static inline const void *pw_curl_socket_address(const struct curl_sockaddr *address) { return &address->addr; }
// CURLOPT_PROTOCOLS, whose successor needs curl 7.85.
static inline void pw_curl_allow_protocols(void *library, void *easy, long protocols) {
    PW_CURL(curl_easy_setopt)(easy, (CURLoption)(CURLOPTTYPE_LONG + 181), protocols);
}
// For both long and curl_off_t results, which have one size on 64-bit Linux.
static inline long pw_curl_number(void *library, void *easy, CURLINFO what) {
    long value = 0;
    PW_CURL(curl_easy_getinfo)(easy, what, &value);
    return value;
}
static inline struct curl_slist *pw_curl_append(void *library, struct curl_slist *list, const char *item) {
    return PW_CURL(curl_slist_append)(list, item);
}
static inline void pw_curl_free_list(void *library, struct curl_slist *list) { PW_CURL(curl_slist_free_all)(list); }

// curl 8 turned this into a macro.
static const long pw_curl_require_tls = CURLUSESSL_ALL;
