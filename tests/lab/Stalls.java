import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/**
 * Holds back the NameNode's reply to a call that it has carried out, while the file faults/CALL.stall has a pattern
 * that matches the call's path. It makes CALL.stalled to say so.
 */
public final class Stalls implements AuditLogger {
    @Override
    public void initialize(Configuration settings) {
    }

    @Override
    public void logAuditEvent(boolean succeeded, String user, InetAddress from, String call, String path, String other,
                              FileStatus status) {
        Path fault = Path.of(System.getProperty("lab.dir"), "faults", call + ".stall");
        try {
            while (path != null && path.matches(Files.readString(fault))) {
                Files.write(fault.resolveSibling(call + ".stalled"), new byte[0]);
                Thread.sleep(20);
            }
        } catch (IOException | InterruptedException over) {
            return;
        }
    }
}
