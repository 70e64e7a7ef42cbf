# YARN, as the daemons resourcemanager, nodemanager1 and nodemanager2, with Kerberos on a secure cluster. Each node has
# room for three containers. CLUSTER/yarn/bin gets the commands `mapred streaming` and `yarn application`.
# shellcheck shell=bash disable=SC2154,SC2034 # base, jars, ready and server_jars belong to the lab script
# shellcheck disable=SC2016,SC2004 # Hadoop expands ${lab.node}, not the shell; `ready` is associative

ready[resourcemanager]='Transitioned to active state'
ready[nodemanager]='Registered with ResourceManager'

# MapReduce's application master and shuffle service listen on every address, and no setting stops them.
insist_on_loopback() {
  if tail -n +3 /proc/net/dev | grep -qv '^ *lo:'; then
    echo "lab: YARN listens on every address, so it starts only under 'lab isolate', as in make test-yarn" >&2
    exit 2
  fi
}

isolate() { # COMMAND...
  local as_user=(--map-current-user --keep-caps)
  [ "$(id -u)" != 0 ] || as_user=()
  need_jars server
  need_jars yarn
  exec unshare "${as_user[@]}" --net sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' lab "$@"
}

write_command() { # NAME WORD CLASS-AND-ARGUMENTS...
  printf '%s\n' '#!/usr/bin/env bash' "[ \"\$1\" = $2 ] || exit 2" \
    "exec $(printf '%q ' "${jvm[0]}" "${flags[@]}" -Dlab.log=INFO -cp "$(server_class_path)" "${@:3}")\"\${@:2}\"" \
    >"$home/bin/$1"
  chmod +x "$home/bin/$1"
}

write_yarn_settings() {
  local rm=yarn.resourcemanager nm=yarn.nodemanager am=yarn.app.mapreduce.am queues=yarn.scheduler.capacity
  local flags=("${jvm[@]:1}" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC) node='127.0.0.1${lab.node}' secure=() role
  local keytab=$home/krb/keytab conf=$home/conf home=$home/yarn
  mkdir -p "$home"/{conf,bin}
  cp "$conf"/{core-site.xml,hdfs-site.xml,log4j.properties} "$home/conf"
  for role in "$rm" "$nm"; do
    [ ! -e "$keytab" ] || secure+=("$role.principal=hdfs/localhost@${cluster^^}.TEST" "$role.keytab=$keytab")
  done
  write_site yarn-site.xml lab.node=1 "$rm.hostname=localhost" "$rm.address=localhost:$((base + 50))" \
    "$rm.scheduler.address=localhost:$((base + 51))" "$rm.resource-tracker.address=localhost:$((base + 52))" \
    "$rm.admin.address=localhost:$((base + 53))" "$rm.webapp.address=localhost:$((base + 54))" \
    "$nm.hostname=$node" "$nm.address=$node:$((base + 55))" "$nm.localizer.address=$node:$((base + 56))" \
    "$nm.webapp.address=$node:$((base + 57))" "$nm".{local-dirs="$home"'/node${lab.node}',log-dirs="$home/log"} \
    "$nm.aux-services=mapreduce_shuffle" "$nm.resource.memory-mb=768" yarn.scheduler.minimum-allocation-mb=256 \
    "$nm".{{v,p}mem-check-enabled,disk-health-checker.enable}=false "$rm.nodemanagers.heartbeat-interval-ms=200" \
    yarn.nm.liveness-monitor.expiry-interval-ms=6000 yarn.client.nodemanager-connect.max-wait-ms=1000 \
    yarn.client.nodemanager-connect.retry-interval-ms=500 "${secure[@]}"
  write_site capacity-scheduler.xml "$queues".root.{queues=default,default.capacity=100} \
    "$queues.maximum-am-resource-percent=1"
  write_site mapred-site.xml mapreduce.framework.name=yarn mapreduce.shuffle.port=0 \
    "mapreduce.application.classpath=$(server_class_path)" {"$am.resource",mapreduce.map.memory}.mb=256 \
    {"$am.command-opts",mapreduce.map.java.opts}"=-Xmx200m ${flags[*]}" "$am.env=JAVA_HOME=$java_home" \
    "mapreduce.map.env=JAVA_HOME=$java_home,G_SLICE=always-malloc" "$am.scheduler.heartbeat.interval-ms=200"
  write_command mapred streaming org.apache.hadoop.streaming.HadoopStreaming
  write_command yarn application org.apache.hadoop.yarn.client.cli.ApplicationCLI application
}

spawn_yarn() { # DAEMON JVM-ARGUMENT...
  local server_jars=yarn
  insist_on_loopback
  need_jars yarn
  [ "$1" != resourcemanager ] || write_yarn_settings
  local home=$home/yarn
  spawn_java "$1" -Xmx384m "${@:2}"
}

start_resourcemanager() { spawn_yarn resourcemanager org.apache.hadoop.yarn.server.resourcemanager.ResourceManager; }
start_nodemanager1() { spawn_yarn nodemanager1 -Dlab.node=1 org.apache.hadoop.yarn.server.nodemanager.NodeManager; }
start_nodemanager2() { spawn_yarn nodemanager2 -Dlab.node=2 org.apache.hadoop.yarn.server.nodemanager.NodeManager; }

# Containers outlive their NodeManager. These go with it, as when its machine fails.
kill_containers() { # CLUSTER NODE
  local file pid
  for file in "$dir/$1/yarn/node$2"/nmPrivate/*/*/*.pid; do
    if pid=$(cat "$file" 2>/dev/null) && is_ours "$pid"; then kill -9 -- "-$pid" || true; fi
  done
}
stopped_nodemanager1() { kill_containers "$1" 1; }
stopped_nodemanager2() { kill_containers "$1" 2; }
