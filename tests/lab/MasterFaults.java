import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.*;

/** Holds a split, with its parent closed, while the file LAB_DIR/faults/TABLE.stall-split exists. */
public final class MasterFaults implements MasterCoprocessor, MasterObserver {
    private volatile String stem;

    @Override
    public Optional<MasterObserver> getMasterObserver() {
        return Optional.of(this);
    }

    @Override
    public void preSplitRegionAction(ObserverContext<MasterCoprocessorEnvironment> context, TableName table,
                                     byte[] row) {
        stem = System.getProperty("lab.dir") + "/faults/" + table.getNameAsString();
    }

    @Override
    public void preSplitRegionBeforeMETAAction(ObserverContext<MasterCoprocessorEnvironment> context, byte[] row,
                                               List<Mutation> entries) throws IOException {
        while (new File(stem + ".stall-split").exists()) {
            new File(stem + ".splitting").createNewFile();
            java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
        }
    }
}
