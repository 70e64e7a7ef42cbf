# The trait `secure` gives a cluster Kerberos, in a realm of its own, and its web servers TLS and SPNEGO. Its servers offer
# all three levels of protection, and prefer privacy, with AES for blocks. `secure keyed` protects blocks by
# dfs.encrypt.data.transfer instead, without AES. The daemon `kdc` also runs by itself.
# shellcheck shell=bash disable=SC2154,SC2034 # home, base, cluster and the lists belong to the lab script

# shellcheck disable=SC2004 # the array is associative
ready[kdc]='commencing operation'

# One keytab holds every principal. hbase is the superuser of HBase and HDFS; the tickets of brief last for seconds.
make_realm() {
  local name
  kdb5_util create -s -P "$(head -c 24 /dev/urandom | base64)"
  {
    for name in {hdfs,hbase,HTTP}/{localhost,127.0.0.1{1,2,3}} hbase alice bob brief; do
      printf '%s\n' "addprinc -randkey -maxrenewlife 7d $name" "ktadd -k $home/krb/keytab $name"
    done
    echo 'modprinc -maxlife "4 seconds" +requires_preauth brief'
  } | kadmin.local
}

start_kdc() {
  local at=127.0.0.1:$((base + 88)) realm=${cluster^^}.TEST
  local -x KRB5_CONFIG=$home/krb/krb5.conf KRB5_KDC_PROFILE=$home/krb/krb5.conf PATH=$PATH:/usr/sbin
  mkdir -p "$home/krb"
  printf '%s\n' '[libdefaults]' "default_realm = $realm" dns_{lookup_kdc,lookup_realm,canonicalize_hostname}' = false' \
    'qualify_shortname = ""' 'udp_preference_limit = 1' '[realms]' "$realm = {" kdc{,_listen,_tcp_listen}" = $at" \
    "database_name = $home/krb/database" "key_stash_file = $home/krb/stash" 'max_renewable_life = 7d' '}' \
    '[logging]' 'kdc = STDERR' >"$KRB5_CONFIG"
  [ -e "$home/krb/keytab" ] || make_realm >"$dir/log/$cluster-kadmin.log" 2>&1
  spawn "$cluster-kdc" krb5kdc -n -P "$home/krb/pid"
}

# The hosts file keeps reverse DNS out of _HOST. The export is for the old Hadoop in the stock shell.
secure_use() {
  export KRB5_CONFIG=$home/krb/krb5.conf KRB5CCNAME=FILE:$home/krb/tickets
  jvm+=(-Djava.security.krb5.conf="$KRB5_CONFIG" -Djdk.net.hosts.file="$home/conf/hosts"
    --add-exports java.security.jgss/sun.security.krb5=ALL-UNNAMED)
}

secure_settings() {
  local realm=${cluster^^}.TEST keytab=$home/krb/keytab levels=privacy,integrity,authentication role
  # ExportSnapshot wants a principal to renew its tokens, even with no YARN.
  core+=(hadoop.security.authentication=kerberos "hadoop.rpc.protection=$levels"
    "yarn.resourcemanager.principal=hdfs/localhost@$realm"
    'hadoop.user.group.static.mapping.overrides=hdfs=;hbase=supergroup;alice=;bob=;brief=supergroup'
    hadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer
    hadoop.http.authentication.{type=kerberos,kerberos.keytab="$keytab",kerberos.principal="HTTP/_HOST@$realm"})
  # Without ignore.secure.ports, a DataNode on a high port insists on HTTPS_ONLY.
  hdfs+=(dfs.block.access.token.enable=true "dfs.data.transfer.protection=$levels"
    dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding
    dfs.web.authentication.kerberos.{keytab="$keytab",principal="HTTP/_HOST@$realm"}
    dfs.http.policy=HTTP_AND_HTTPS ignore.secure.ports.for.testing=true
    "dfs.namenode.https-address=localhost:$((base + 15))" "dfs.datanode.https.address=$host:$((base + 45))")
  for role in namenode datanode; do
    hdfs+=("dfs.$role.kerberos.principal=hdfs/_HOST@$realm" "dfs.$role.keytab.file=$keytab")
  done
  hbase+=(hbase.security.authentication=kerberos "hbase.rpc.protection=$levels")
  for role in master regionserver; do
    hbase+=("hbase.$role.kerberos.principal=hbase/_HOST@$realm" "hbase.$role.keytab.file=$keytab")
  done
  [ "$profile" != test ] || hdfs+=(dfs.namenode.plugins=BriefTokens)
}

keyed_settings() {
  hdfs=("${hdfs[@]/*cipher.suites=*/dfs.encrypt.data.transfer=true}")
  # The stock client's own choice, 3DES, moves only a few MB a second.
  [ "$profile" != test ] || hdfs+=(dfs.encrypt.data.transfer.algorithm=rc4)
}

secure_config() {
  printf '%s\n' "principal = hbase@${cluster^^}.TEST" "keytab = $home/krb/keytab" "krb5_conf = $home/krb/krb5.conf" \
    "ca_file = $home/conf/tls.pem"
}

make_certificate() {
  local store=(-keystore "$home/conf/tls.p12" -storepass lab-only -alias lab)
  "$java_home/bin/keytool" -genkeypair "${store[@]}" -keyalg EC -validity 30 -dname CN=localhost \
    -ext san=dns:localhost,ip:127.0.0.1,ip:127.0.0.11,ip:127.0.0.12,ip:127.0.0.13
  "$java_home/bin/keytool" -exportcert "${store[@]}" -rfc -file "$home/conf/tls.pem"
  write_site ssl-server.xml ssl.server.keystore.{location="$home/conf/tls.p12",password=lab-only,keypassword=lab-only}
  write_site ssl-client.xml ssl.client.truststore.{location="$home/conf/tls.p12",password=lab-only}
}

secure_before_zookeeper() {
  echo "127.0.0.1 localhost $HOSTNAME" >"$home/conf/hosts"
  # These log what protection each connection has.
  [ "$profile" != test ] ||
    printf 'log4j.logger.org.apache.hadoop.%s=DEBUG\n' ipc.Server hbase.ipc.RpcServer \
      hdfs.protocol.datatransfer.sasl.{DataTransferSaslUtil,SaslDataTransferServer} >>"$home/conf/log4j.properties"
  start_all kdc
  make_certificate 2>"$dir/log/$cluster-keytool.log"
  await_all kdc
  "${launcher[@]}" kinit -kt "$home/krb/keytab" hbase
}
