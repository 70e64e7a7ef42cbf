import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.util.ServicePlugin;

/**
 * While the file faults/tokens.brief exists, the NameNode's block tokens last for two seconds. Its own setting counts
 * in minutes.
 */
public final class BriefTokens extends TimerTask implements ServicePlugin {
    private final Path fault = Path.of(System.getProperty("lab.dir"), "faults", "tokens.brief");
    private NameNode namenode;

    @Override
    public void start(Object service) {
        namenode = (NameNode)service;
        new Timer(true).schedule(this, 0, 50);
    }

    @Override
    public void run() {
        var tokens = namenode.getNamesystem().getBlockManager().getBlockTokenSecretManager();
        tokens.setTokenLifetime(Files.exists(fault) ? 2_000 : 36_000_000);
    }

    @Override
    public void stop() {
        cancel();
    }

    @Override
    public void close() {
    }
}
