// libmicrohttpd, loaded on first use: linking it would add milliseconds to the start of every command.
#include <dlfcn.h>
#include <microhttpd.h>
#include <poll.h>
#include <sys/epoll.h>

static inline void *pw_http_load(void) { return dlopen("libmicrohttpd.so.12", RTLD_NOW); }
// Each call site looks its function up once.
#define PW_HTTP(name) ({ \
    static void *found; \
    void *function = __atomic_load_n(&found, __ATOMIC_RELAXED); \
    if (!function) __atomic_store_n(&found, function = dlsym(library, #name), __ATOMIC_RELAXED); \
    (__typeof__(&name))function; \
})

// One thread for each connection if `threaded`, so that a handler may block; otherwise one thread for all.
// With a `chain` and a `key` in PEM it speaks TLS 1.2 and 1.3.
static inline struct MHD_Daemon *pw_http_start(
    void *library, int socket, int threaded, unsigned connections, unsigned per_address, unsigned idle_seconds,
    const char *chain, const char *key, MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback completed,
    void *context) {
    unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_ITC | (chain ? MHD_USE_TLS : 0) |
                     (threaded ? MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL : MHD_USE_AUTO);
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)chain},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL}};
    return PW_HTTP(MHD_start_daemon)(
        flags, 0, NULL, NULL, handle, context, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_CONNECTION_LIMIT,
        connections, MHD_OPTION_PER_IP_CONNECTION_LIMIT, per_address, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
        MHD_OPTION_NOTIFY_COMPLETED, completed, NULL, MHD_OPTION_ARRAY, chain ? tls : tls + 3, MHD_OPTION_END);
}
// Returns the listening socket, which stays the caller's to close once the daemon has stopped.
static inline int pw_http_quiesce(void *library, struct MHD_Daemon *daemon) { return PW_HTTP(MHD_quiesce_daemon)(daemon); }
static inline void pw_http_stop(void *library, struct MHD_Daemon *daemon) { PW_HTTP(MHD_stop_daemon)(daemon); }
static inline const char *pw_http_value(void *library, struct MHD_Connection *connection, int query, const char *name) {
    return PW_HTTP(MHD_lookup_connection_value)(connection, query ? MHD_GET_ARGUMENT_KIND : MHD_HEADER_KIND, name);
}
static inline struct MHD_Response *pw_http_response(void *library, const void *bytes, size_t size) {
    return PW_HTTP(MHD_create_response_from_buffer)(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
}
static inline struct MHD_Response *pw_http_stream(
    void *library, MHD_ContentReaderCallback read, void *context, MHD_ContentReaderFreeCallback release) {
    return PW_HTTP(MHD_create_response_from_callback)(MHD_SIZE_UNKNOWN, 1 << 16, read, context, release);
}
static const ssize_t pw_http_end_of_stream = MHD_CONTENT_READER_END_OF_STREAM;
// Whether the client closes its side within that time. glibc names POLLRDHUP only under _GNU_SOURCE.
static inline int pw_http_has_gone(void *library, struct MHD_Connection *connection, int milliseconds) {
    const union MHD_ConnectionInfo *info = PW_HTTP(MHD_get_connection_info)(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    struct pollfd peer = {info ? info->connect_fd : -1, EPOLLRDHUP, 0};
    return poll(&peer, 1, milliseconds) > 0;
}
static inline void pw_http_header(void *library, struct MHD_Response *response, const char *name, const char *value) {
    PW_HTTP(MHD_add_response_header)(response, name, value);
}
static inline enum MHD_Result pw_http_send(
    void *library, struct MHD_Connection *connection, unsigned status, struct MHD_Response *response) {
    enum MHD_Result result = PW_HTTP(MHD_queue_response)(connection, status, response);
    PW_HTTP(MHD_destroy_response)(response);
    return result;
}
