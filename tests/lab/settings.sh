# Writes the lab's configuration files.
# shellcheck shell=bash disable=SC2154 # dir, home, base, cluster and the like belong to the lab script
# shellcheck disable=SC2016 # Hadoop expands ${lab.host}, not the shell

write_site() { # FILE KEY=VALUE...
  local pair
  {
    echo '<configuration>'
    for pair in "${@:2}"; do echo "  <property><name>${pair%%=*}</name><value>${pair#*=}</value></property>"; done
    echo '</configuration>'
  } >"$home/conf/$1"
}

# Host N is 127.0.0.1N, so that HBase can tell which blocks are local to a region server.
write_cluster_settings() {
  local host='127.0.0.1${lab.host}' namenode=hdfs://localhost:$((base + 10)) hdfs=(dfs.replication=1) hbase=()
  local core=() zoo=()
  local access=org.apache.hadoop.hbase.security.access.AccessController
  if [ "$profile" = test ]; then
    hdfs=(dfs.replication=2 dfs.client.block.write.replace-datanode-on-failure.enable=false dfs.heartbeat.interval=1
      dfs.client.block.write.locateFollowingBlock.initial.delay.ms=10 dfs.client.block.write.locateFollowingBlock.retries=12
      dfs.client.write.exclude.nodes.cache.expiry.interval.millis=5000 dfs.ls.limit=20
      dfs.client.retry.policy.enabled=true "dfs.client.retry.policy.spec=200,300")
    hbase=(hbase.master.hfilecleaner.ttl=2000 hbase.master.cleaner.interval=1000
      hbase.hfile.compaction.discharger.interval=500 hbase.catalogjanitor.interval=2000
      hbase.procedure.remote.dispatcher.delay.msec=10 hbase.regionserver.hlog.blocksize=134217728
      hbase.regionserver.msginterval=500 hbase.client.pause=20 hbase.client.retries.number=40
      hbase.regionserver.thread.compaction.small=4 hbase.security.authorization=true
      hbase.coprocessor.{region,regionserver}.classes="$access" "hbase.coprocessor.master.classes=$access,MasterFaults")
    # A master can miss the release of its own table lock, which then lasts until this timeout: 10 minutes by default.
    hbase+=(hbase.master.procedure.local.master.locks.timeout.ms=45000)
    # Removing a peer interrupts its threads, and by default one that dies of it takes its region server along.
    hbase+=(replication.source.regionserver.abort=false)
    # The pool of memstore chunks and the block cache never shrink, and would fill the heaps of two labs.
    hbase+=(hbase.hregion.memstore.mslab.enabled=false hfile.block.cache.size=0.05)
    case $cluster in
      source)
        hdfs+=(dfs.blocksize=2m)
        hbase+=(hbase.quota.enabled=true hbase.regionserver.slowlog.buffer.enabled=true hbase.ipc.warn.response.time=2000
          hbase.master.balancer.{decision,rejection}.buffer.enabled=true replication.source.sleepforretries=200
          hbase.regionserver.quotas.{fs.utilization,policy.refresher}.chore.{period,delay}"=2000"
          hbase.regionserver.quotas.region.size.reporting.chore.{period,delay}"=2000"
          hbase.master.quotas.{observer,snapshot}.chore.{period,delay}"=2000")
        ;;
      target)
        # It takes snapshots as servers before 2.6 do, and elsewhere, so that both ways of each are tested.
        hbase+=(hbase.snapshot.procedure.enabled=false "hbase.snapshot.working.dir=$namenode/snapshot-work")
        hdfs+=(dfs.blocksize=3m dfs.namenode.lease-hard-limit-sec=40)
        ;;
    esac
  fi
  hook settings
  # The HDFS jar has no web pages, but its daemons insist on their folders.
  mkdir -p "$home"/conf/webapps/{hdfs,datanode,static}
  write_site core-site.xml "fs.defaultFS=$namenode" "hadoop.tmp.dir=$home/data" lab.host=1 \
    hadoop.rpc.socket.factory.class.default=HostSockets \
    "mapreduce.jobtracker.staging.root.dir=$home/data/staging" "${core[@]}"
  write_site hdfs-site.xml "dfs.namenode.http-address=localhost:$((base + 11))" dfs.namenode.safemode.extension=0 \
    dfs.namenode.datanode.registration.ip-hostname-check=false \
    "dfs.datanode.hostname=$host" 'dfs.datanode.data.dir=${hadoop.tmp.dir}/blocks${lab.host}' \
    "dfs.datanode.address=$host:$((base + 30))" "dfs.datanode.ipc.address=$host:0" \
    "dfs.datanode.http.address=$host:$((base + 40))" "${hdfs[@]}"
  write_site hbase-site.xml "hbase.rootdir=$namenode/hbase" hbase.cluster.distributed=true "hbase.tmp.dir=$home/data" \
    hbase.zookeeper.quorum=localhost "hbase.zookeeper.property.clientPort=$((base + 1))" \
    hbase.master.hostname=localhost hbase.master.ipc.address=localhost "hbase.master.port=$((base + 20))" \
    "hbase.unsafe.regionserver.hostname=$host" "hbase.regionserver.ipc.address=$host" \
    hbase.io.compress.zstd.codec=org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec \
    hbase.master.info.port=-1 hbase.regionserver.info.port=-1 hbase.wal.provider=filesystem \
    hbase.master.wait.on.regionservers.mintostart=2 hbase.master.wait.on.regionservers.interval=100 \
    zookeeper.session.timeout=20000 "${hbase[@]}"
  printf '%s\n' "dataDir=$home/data/zookeeper" clientPortAddress=localhost "clientPort=$((base + 1))" \
    maxClientCnxns=0 forceSync=no "${zoo[@]}" >"$home/conf/zoo.cfg"
  printf '%s\n' 'log4j.rootLogger=${lab.log},out' log4j.appender.out=org.apache.log4j.ConsoleAppender \
    log4j.appender.out.target=System.err log4j.appender.out.layout=org.apache.log4j.PatternLayout \
    'log4j.appender.out.layout.ConversionPattern=%d %p %c{1}: %m%n' >"$home/conf/log4j.properties"
}

write_ssh_settings() {
  local ssh=$dir/ssh port=$((first_port + 222)) key
  mkdir -p "$ssh"
  for key in host user; do ssh-keygen -q -t ed25519 -N '' -C lab -f "$ssh/$key"; done
  ssh-keygen -q -t ecdsa -N '' -C lab -f "$ssh/host_ecdsa"
  echo "[127.0.0.1]:$port $(cut -d' ' -f1,2 "$ssh/host.pub")" >"$ssh/known_hosts"
  printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $ssh/host" "HostKey $ssh/host_ecdsa" \
    "AuthorizedKeysFile $ssh/user.pub" 'PidFile none' 'StrictModes no' 'UsePAM yes' 'PasswordAuthentication no' \
    'KbdInteractiveAuthentication no' 'Subsystem sftp internal-sftp' >"$ssh/sshd_config"
  echo "sftp://$(id -un)@127.0.0.1:$port" >"$ssh/url"
}

write_hbsh_settings() {
  local name
  {
    for name in "${clusters[@]}"; do
      use "$name"
      printf '%s\n' "[cluster $name]" "conf = $home/conf" "state = $dir/state"
      hook config
      printf '%s\n' '' "[cluster $name-rest]" "rest = http://127.0.0.1:$((base + 80))" "token_file = $dir/token" "state = $dir/state" ''
    done
    printf '%s\n' '[ssh 127.0.0.1]' "identity_file = $dir/ssh/user" "known_hosts = $dir/ssh/known_hosts"
  } >"$dir/hbsh.conf"
}
