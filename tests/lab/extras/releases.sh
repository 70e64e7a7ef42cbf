# The traits hbase1_2, hbase2_4 and hbase2_5: a master and region servers of that release, on the usual HDFS.
# shellcheck shell=bash disable=SC2034,SC2154 # the variables are shared with the lab script

use_release() { # VERSION
  need_jars release "$1"
  server_jars=release-$1
}

hbase2_5_hbase() { use_release 2.5.13-hadoop3; }
hbase2_4_hbase() { use_release 2.4.17; }

hbase2_4_settings() {
  # shellcheck disable=SC2016 # Hadoop expands it
  hbase+=('hbase.regionserver.hostname=127.0.0.1${lab.host}')
}

hbase1_2_hbase() {
  use_release 1.2.6
  jvm=("$(conda_package openjdk=8)/bin/java")
}

# The lab's own coprocessors and its socket factory are built for a later Java, and its judge is a later client.
hbase1_2_settings() {
  hbase2_4_settings
  hbase+=(hbase.coprocessor.master.classes=org.apache.hadoop.hbase.security.access.AccessController
    hadoop.rpc.socket.factory.class.default=org.apache.hadoop.net.StandardSocketFactory)
}

hbase1_2_before_clients() {
  clients=(serve)
  (hbase1_2_hbase && "${jvm[0]}c" -nowarn -d "$home/conf" -cp "$(server_class_path)" "$here/old/OldClient.java")
}
