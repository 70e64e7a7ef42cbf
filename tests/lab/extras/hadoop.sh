# Four traits, which go with each other and with `secure`, named first:
#   ha          NameNodes nn1 and nn2 (namenode, namenode2) as the name service "lab", a backup master (master2), and
#               a ZooKeeper of three (member1 to member3). Nothing makes a NameNode active but a test.
#   encrypted   HBase's root is an encryption zone, and WebHDFS has TLS.
#   httpfs      an HttpFS server.
#   stalling    a NameNode whose replies a test can hold back: see Stalls.java.
# shellcheck shell=bash disable=SC2154,SC2034 # home, base, cluster and the lists belong to the lab script
# shellcheck disable=SC2016,SC2004 # Hadoop expands ${lab.namenode}, not the shell; `ready` is associative

ready[member]='binding to port'
ready[httpfs]='Started ServerConnector'

start_member() { # NUMBER
  local data=$home/data/zookeeper$1 number
  mkdir -p "$data"
  echo "$1" >"$data/myid"
  {
    grep -v '^dataDir=\|^clientPort=' "$home/conf/zoo.cfg"
    printf '%s\n' "dataDir=$data" "clientPort=$((base + $1))" initLimit=20 syncLimit=10
    for number in 1 2 3; do echo "server.$number=127.0.0.1:$((base + 3 + number)):$((base + 6 + number))"; done
  } >"$data/zoo.cfg"
  spawn_java "member$1" -Xmx128m org.apache.zookeeper.server.quorum.QuorumPeerMain "$data/zoo.cfg"
}
start_member1() { start_member 1; }
start_member2() { start_member 2; }
start_member3() { start_member 3; }

start_namenode2() { spawn_java namenode2 -Xmx768m -Dlab.namenode=2 org.apache.hadoop.hdfs.server.namenode.NameNode; }
start_master2() { spawn_java master2 -Xmx1g org.apache.hadoop.hbase.master.HMaster "-Dhbase.master.port=$((base + 23))" start; }

ha_use() {
  ready[namenode]='services required for standby state'
  ready[master]='Master has completed initialization\|Another master is the active master'
}

ha_settings() {
  local proxy=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
  hbase=("${hbase[@]/$namenode/hdfs://lab}")
  namenode=hdfs://lab
  core+=(lab.namenode=1)
  hdfs+=(dfs.nameservices=lab "dfs.ha.namenodes.lab=nn1,nn2" 'dfs.ha.namenode.id=nn${lab.namenode}'
    'dfs.namenode.name.dir=file://${hadoop.tmp.dir}/names${lab.namenode}' "dfs.namenode.shared.edits.dir=file://$home/data/edits"
    dfs.namenode.{rpc-address.lab.nn1="localhost:$((base + 10))",rpc-address.lab.nn2="localhost:$((base + 12))"}
    dfs.namenode.{http-address.lab.nn1="localhost:$((base + 11))",http-address.lab.nn2="localhost:$((base + 13))"}
    dfs.namenode.{https-address.lab.nn1="localhost:$((base + 15))",https-address.lab.nn2="localhost:$((base + 16))"}
    "dfs.client.failover.proxy.provider.lab=$proxy" dfs.client.retry.policy.enabled=false
    dfs.client.failover.{sleep.base.millis=50,sleep.max.millis=500,max.attempts=300})
  hbase+=("hbase.zookeeper.quorum=localhost:$((base + 1)),localhost:$((base + 2)),localhost:$((base + 3))")
}

ha_before_zookeeper() {
  zookeepers=(member1 member2 member3)
  mkdir -p "$home/data/edits"
}

ha_before_hdfs() {
  cp -r "$home"/data/names{1,2}
  namenodes+=(namenode2)
}

ha_before_hbase() {
  await_all "${namenodes[@]}"
  run_java org.apache.hadoop.hdfs.tools.DFSHAAdmin -transitionToActive nn1 >"$dir/log/$cluster-haadmin.log" 2>&1
}

ha_before_clients() { clients+=(master2); }

# A key store in a file stands in for a key server. HBase cannot move a snapshot into the zone from outside it.
# WebHDFS is too slow for the eager cleaner of the tests.
encrypted_settings() {
  core+=("hadoop.security.key.provider.path=jceks://file$home/conf/keys.jceks")
  hdfs+=(dfs.http.policy=HTTP_AND_HTTPS "dfs.namenode.https-address=localhost:$((base + 15))"
    "dfs.datanode.https.address=$host:$((base + 45))")
  hbase+=("hbase.snapshot.working.dir=$namenode/hbase/.hbase-snapshot/.tmp" hbase.master.hfilecleaner.ttl=300000)
}

# A DataNode unlocks the key store for each request, which by default takes it half a second.
encrypted_use() { jvm+=(-Djdk.jceks.iterationCount=10000); }

encrypted_config() { echo "ca_file = $home/conf/tls.pem"; }

encrypted_before_format() {
  [ -e "$home/conf/tls.pem" ] || make_certificate 2>"$dir/log/$cluster-keytool.log"
  run_java org.apache.hadoop.crypto.key.KeyShell create lab >"$dir/log/$cluster-key.log" 2>&1
}

encrypted_before_hbase() { run_java HadoopChecks /hbase >"$dir/log/$cluster-zone.log" 2>&1; }

stalling_settings() { hdfs+=(dfs.namenode.audit.loggers=Stalls); }

httpfs_settings() { core+=(hadoop.proxyuser.{hbase,"$(id -un)"}.{hosts,groups}'=*'); }

httpfs_before_clients() { clients+=(httpfs); }

start_httpfs() {
  local settings=(httpfs.http.hostname=localhost "httpfs.http.port=$((base + 60))" httpfs.buffer.size=65536)
  [ ! -e "$home/krb/keytab" ] || settings+=(httpfs.hadoop.authentication.{type=kerberos,kerberos.principal=hbase}
    "httpfs.hadoop.authentication.kerberos.keytab=$home/krb/keytab" httpfs.authentication.type=kerberos
    httpfs.authentication.kerberos.{principal=HTTP/localhost,keytab="$home/krb/keytab"})
  write_site httpfs-site.xml "${settings[@]}"
  cp "$home/conf/log4j.properties" "$home/conf/httpfs-log4j.properties"
  need_jars httpfs
  spawn_java httpfs -Xmx512m -cp "$(server_class_path):$jars/httpfs/lib/*" -Dhttpfs.{home,config,log,temp}".dir=$home/conf" \
    org.apache.hadoop.fs.http.server.HttpFSServerWebServer
}
