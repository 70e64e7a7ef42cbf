# The daemon s3: SeaweedFS, with one pair of keys. harness/s3.py has its clients.
# shellcheck shell=bash disable=SC2034,SC2154 # the variables belong to the lab script

ready[s3]='Start Seaweed S3 API Server'

start_s3() {
  local data=$dir/backup/$cluster-s3 port=$((base + 70)) part ports=() weed
  mkdir -p "$data" "$jars"
  weed=$(conda_package seaweedfs=4.18)/bin/weed
  (flock 9 && fetch_jars s3) 9>"$jars/s3.lock"
  echo "$(server_class_path):$jars/s3/lib/*" >"$data/classpath"
  echo '{"identities": [{"name": "lab", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "lab", "secretKey": "lab-only-secret"}]}]}' >"$data/keys.json"
  for part in s3 master volume filer; do
    ports+=("-$part.port=$port" "-$part.port.grpc=$((port + 1))")
    port=$((port + 2))
  done
  # It adds no second volume in its first 15 seconds, so it is told to want only one.
  spawn "$cluster-s3" env -i -C "$data" HOME="$data" AWS_EC2_METADATA_DISABLED=true WEED_MASTER_VOLUME_GROWTH_COPY_1=1 \
    "$weed" server -dir="$data" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -volume.max=100 \
    -s3 -s3.config=keys.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock "${ports[@]}"
}
