import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;

/** A coprocessor that the lab puts on the source's class path, and not on the target's. */
public final class OnlyOnSource implements RegionCoprocessor {}
