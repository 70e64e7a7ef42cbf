# The trait "governed": quotas, access control and peers that can be removed, which the test profile has anyway.
# shellcheck shell=bash disable=SC2154 # hbase and access belong to write_cluster_settings

governed_settings() {
  hbase+=(hbase.quota.enabled=true hbase.security.authorization=true replication.source.regionserver.abort=false
    hbase.coprocessor.{master,region,regionserver}.classes="$access")
}
