import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.apache.hadoop.net.StandardSocketFactory;

/** Makes a daemon call from its own host's address, by which the NameNode knows which DataNode is local to it. */
public final class HostSockets extends StandardSocketFactory {
    @Override
    public Socket createSocket() throws IOException {
        Socket socket = super.createSocket();
        if (System.getProperty("lab.host") != null)
            socket.bind(new InetSocketAddress("127.0.0.1" + System.getProperty("lab.host"), 0));
        return socket;
    }
}
