# The lab's Java side: the stock jars, the JVM's flags and the helper classes.
# shellcheck shell=bash disable=SC2154 # here, dir and home belong to the lab script

jars=${XDG_CACHE_HOME:-$HOME/.cache}/hbsh/jars

# These releases of HBase and Hadoop do not start on Java 25, where Subject.getSubject throws.
java_home=${LAB_JAVA_HOME:-$(echo /usr/lib/jvm/java-17-openjdk-*)}

usual_jvm=("$java_home/bin/java" -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true)
for package in java.{io,lang,lang.reflect,nio,util,util.concurrent} sun.nio.ch jdk.internal.{misc,ref}; do
  usual_jvm+=(--add-opens "java.base/$package=ALL-UNNAMED")
done

server_class_path() { echo "$home/conf:$dir/classes:$jars/$server_jars/lib/*"; }

fetch_jars() { # NAME [RELEASE], for NAME.pom.xml
  local pom=$here/$1.pom.xml to=$jars/$1${2:+-$2}
  if cmp -s "$pom" "$to/fetched.xml"; then return; fi
  echo "lab: downloading HBase's $1 jars with Maven, into $to" >&2
  rm -rf "$to"
  mkdir -p "$to"
  cp "$pom" "$to/pom.xml"
  mvn -B -q -f "$to/pom.xml" dependency:copy-dependencies -DoutputDirectory=lib -Drelease="${2:-}" >&2
  cp "$pom" "$to/fetched.xml"
}

need_jars() { # NAME [RELEASE]; two labs may ask at once
  mkdir -p "$jars"
  (flock 9 && fetch_jars "$@") 9>"$jars/lock"
}

conda_package() { # NAME=VERSION; prints where it is installed
  local to=${jars%/*}/conda/${1/=/-}
  mkdir -p "${to%/*}"
  (
    flock 9
    [ ! -e "$to/installed" ] || exit 0
    command -v micromamba >/dev/null || { echo "lab: $1 comes from conda-forge: install micromamba" >&2 && exit 1; }
    echo "lab: installing $1 with micromamba, into $to" >&2
    rm -rf "$to"
    micromamba create -q -y -p "$to" -c conda-forge "$1" >&2 && touch "$to/installed"
  ) 9>"$to.lock" && echo "$to"
}

compile_helpers() {
  mkdir -p "$dir/classes"
  "$java_home/bin/javac" -proc:none -nowarn -d "$dir/classes" -cp "$jars/server/lib/*" "$here"/*.java
  mkdir -p "$dir/source/conf"
  mv "$dir/classes/OnlyOnSource.class" "$dir/source/conf"
}
