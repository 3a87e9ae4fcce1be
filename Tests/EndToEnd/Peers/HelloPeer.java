import java.io.IOException;
import java.net.InetAddress;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/**
 * Prints for each port on loopback whether the JDK's handshake gets through. The versions, suites, groups, signature
 * schemes and roots are given as system properties.
 */
public class HelloPeer {
    public static void main(String[] ports) throws Exception {
        for (String port : ports) {
            try (SSLSocket socket = (SSLSocket) SSLContext.getDefault().getSocketFactory()
                    .createSocket(InetAddress.getLoopbackAddress(), Integer.parseInt(port))) {
                socket.startHandshake();
                System.out.println("connects");
            } catch (IOException refusal) {
                System.out.println("refused");
            }
        }
    }
}
