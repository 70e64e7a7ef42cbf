import java.io.File;
import java.io.IOException;
import java.nio.file.*;
import java.util.Optional;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.coprocessor.*;
import org.apache.hadoop.hbase.regionserver.*;
import org.apache.hadoop.hbase.regionserver.compactions.*;

/** A coprocessor that makes a real region misbehave while the file LAB_DIR/faults/TABLE.FAULT exists. */
public final class Faults implements RegionCoprocessor, RegionObserver {
    @Override
    public Optional<RegionObserver> getRegionObserver() {
        return Optional.of(this);
    }

    private static boolean has(ObserverContext<RegionCoprocessorEnvironment> context, String fault) {
        String table = context.getEnvironment().getRegionInfo().getTable().getNameAsString();
        return new File(System.getProperty("lab.dir") + "/faults/" + table + "." + fault).exists();
    }

    private static void stallWhile(ObserverContext<RegionCoprocessorEnvironment> context, String fault) {
        while (has(context, fault))
            java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
    }

    @Override
    public void preFlush(ObserverContext<RegionCoprocessorEnvironment> context, FlushLifeCycleTracker tracker) {
        stallWhile(context, "stall-flush");
    }

    @Override
    public void preClose(ObserverContext<RegionCoprocessorEnvironment> context, boolean abort) {
        stallWhile(context, "stall-close");
    }

    @Override
    public void preOpen(ObserverContext<RegionCoprocessorEnvironment> context) {
        stallWhile(context, "stall-open");
        if (context.getEnvironment().getRegionInfo().isLast())
            stallWhile(context, "stall-open-last");
    }

    /** Each compaction adds a line to LAB_DIR/faults/TABLE.compactions. */
    @Override
    public InternalScanner preCompact(ObserverContext<RegionCoprocessorEnvironment> context, Store store,
                                      InternalScanner scanner, ScanType type, CompactionLifeCycleTracker tracker,
                                      CompactionRequest request) throws IOException {
        var region = context.getEnvironment().getRegionInfo();
        Files.writeString(
            Paths.get(System.getProperty("lab.dir"), "faults", region.getTable() + ".compactions"),
            String.join("\t", System.getProperty("lab.host"), region.getEncodedName(), store.getColumnFamilyName()) +
                "\n",
            StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        stallWhile(context, "stall-compaction");
        stallWhile(context, "stall-compaction-" + region.getEncodedName());
        return scanner;
    }

    @Override
    public void preScannerOpen(ObserverContext<RegionCoprocessorEnvironment> context,
                               org.apache.hadoop.hbase.client.Scan scan) throws IOException {
        if (has(context, "refuse-reads"))
            throw new DoNotRetryIOException("reads are refused");
    }
}
