import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Proxy;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.CertificatePinner;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** Reads lines of "ROOTS HOST PORT [PATTERN PIN]...", and prints what real OkHttp makes of each on loopback. */
public class OkHttpPeer {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) System.out.println(attempt(line.split(" ")));
        System.exit(0);
    }

    static String attempt(String[] words) throws Exception {
        CertificatePinner.Builder pinner = new CertificatePinner.Builder();
        try {
            for (int index = 3; index < words.length; index += 2) pinner.add(words[index], words[index + 1]);
        } catch (IllegalArgumentException thrown) {
            return "crash";
        }
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        try (FileInputStream roots = new FileInputStream(words[0])) {
            for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(roots)) {
                store.setCertificateEntry("root" + store.size(), root);
            }
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        OkHttpClient client = new OkHttpClient.Builder()
            .sslSocketFactory(context.getSocketFactory(), (X509TrustManager) trust.getTrustManagers()[0])
            .dns(host -> List.of(InetAddress.getLoopbackAddress()))
            .proxy(Proxy.NO_PROXY)
            .certificatePinner(pinner.build())
            .build();
        Request request = new Request.Builder().url("https://" + words[1] + ":" + words[2] + "/").build();
        try (Response response = client.newCall(request).execute()) {
            return "connects";
        } catch (SSLException refusal) {
            return String.valueOf(refusal.getMessage()).contains("pinning failure") ? "refused" : "chain";
        } catch (IOException other) {
            return "error " + other;
        }
    }
}
