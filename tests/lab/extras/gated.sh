# The trait "gated": the cluster lives in a network namespace, under host names that exist only there. Two ports on
# loopback lead in: one starts an sshd there, and the other reaches the judge. hbsh.conf gets CLUSTER-ssh and
# CLUSTER-ssh-rest, which go through that sshd.
# shellcheck shell=bash disable=SC2154,SC2034 # the variables belong to the lab script
# shellcheck disable=SC2016 # the inner shells expand their own arguments

ready+=([namespace]=localhost [gate]='listening on' [hatch]='listening on')

gated_use() { launcher=("$home/inside"); }

gated_settings() {
  namenode=hdfs://namenode.invalid:$((base + 10))
  hbase+=(hbase.zookeeper.quorum=zookeeper.invalid hbase.master.hostname=master.invalid)
}

gated_config() {
  local common=("ssh = 127.0.0.1:$((base + 22))" "state = $dir/state")
  printf '%s\n' '' "[cluster $cluster-ssh]" "conf = $home/conf" "${common[@]}" \
    '' "[cluster $cluster-ssh-rest]" "rest = http://localhost:$((base + 80))" "token_file = $dir/token" "${common[@]}"
}

write_script() { # NAME WORD...
  printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$home/$1"
  chmod +x "$home/$1"
}

# Anyone but root needs a user namespace to make the others, and stays the same user in it.
start_namespace() {
  local launcher=() make=() enter=()
  [ "$(id -u)" = 0 ] || make=(--map-current-user --keep-caps) enter=(--user --preserve-credentials)
  echo "127.0.0.1 localhost $(uname -n) namenode.invalid zookeeper.invalid master.invalid" >"$home/hosts"
  PATH=$PATH:/usr/sbin spawn "$cluster-namespace" unshare "${make[@]}" --net --mount \
    sh -c 'ip link set lo up && mount --bind "$0" /etc/hosts && exec tail -f "$0"' "$home/hosts"
  write_script inside nsenter --target "$(<"$dir/pid/$cluster-namespace")" "${enter[@]}" --net --mount --wd=.
}

open_door() { # DAEMON PORT COMMAND...
  local launcher=()
  write_script "$1" "$home/inside" "${@:3}"
  spawn "$cluster-$1" socat -d -d "TCP-LISTEN:$2,bind=127.0.0.1,reuseaddr,nodelay,backlog=64,fork" "EXEC:$home/$1,nofork"
}

start_gate() { open_door gate $((base + 22)) /usr/sbin/sshd -i -e -f "$dir/ssh/sshd_config"; }
start_hatch() { open_door hatch $((base + 90)) socat STDIO "TCP:127.0.0.1:$((base + 90))"; }

gated_before_zookeeper() {
  echo "[127.0.0.1]:$((base + 22)) $(cut -d' ' -f1,2 "$dir/ssh/host.pub")" >"$home/known_hosts"
  start_all namespace gate hatch
  await_all namespace gate hatch
}
