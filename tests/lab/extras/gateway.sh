# The stock REST gateway: gateway1 at the cluster's port 81, and gateway2, which is read-only, at 82. On a secure cluster
# they ask for SPNEGO.
# shellcheck shell=bash disable=SC2154,SC2034 # base, jars, ready and server_jars belong to the lab script

# shellcheck disable=SC2004 # the array is associative
ready[gateway]='Server: Started'

start_gateway1() { spawn_gateway 1; }
start_gateway2() { spawn_gateway 2 --readonly; }

spawn_gateway() { # NUMBER OPTION...
  local conf=$home/conf keytab=$home/krb/keytab at=localhost@${cluster^^}.TEST own=(hbase.rest.host=127.0.0.1)
  local home=$home/gateway$1 server_jars=gateway
  need_jars gateway
  [[ " ${traits[*]} " != *" secure "* ]] ||
    own+=({hadoop.security.authentication,hbase.rest.authentication.type}"=kerberos"
      "hbase.rest.kerberos.principal=hbase/$at" "hbase.rest.authentication.kerberos.principal=HTTP/$at"
      hbase.rest.{keytab.file,authentication.kerberos.keytab}"=$keytab")
  mkdir -p "$home/conf"
  cp "$conf"/{log4j.properties,hbase-site.xml} "$home/conf"
  write_site core-site.xml "${own[@]}"
  spawn_java "gateway$1" -Xmx512m org.apache.hadoop.hbase.rest.RESTServer start --port "$((base + 80 + $1))" \
    --infoport -1 "${@:2}"
}
