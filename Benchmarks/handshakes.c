// The yardstick: blocking, verified handshakes with OpenSSL's defaults. Usage: handshakes ROOTS PORT HOST...
// Each host gets two: a plain one, and one that asks for its RSA certificate.
#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <unistd.h>

int main(int count, char **words) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (count < 4 || !SSL_CTX_load_verify_file(context, words[1])) return 3;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    struct sockaddr_in address = {AF_INET, htons(atoi(words[2])), {htonl(INADDR_LOOPBACK)}, {0}};
    for (int turn = 2 * 3; turn < 2 * count; turn++) {
        int descriptor = socket(AF_INET, SOCK_STREAM, 0);
        SSL *connection = SSL_new(context);
        SSL_set_fd(connection, descriptor);
        SSL_set_tlsext_host_name(connection, words[turn / 2]);
        SSL_set1_host(connection, words[turn / 2]);
        if (turn % 2) SSL_set1_sigalgs_list(connection, "rsa_pss_rsae_sha256");
        if (connect(descriptor, (struct sockaddr *)&address, sizeof address) || SSL_connect(connection) != 1) return 1;
        SSL_free(connection);
        close(descriptor);
    }
    return 0;
}
