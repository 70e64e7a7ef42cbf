# What the two packages share. It takes their arguments: BUILD VERSION OUTPUT.
# shellcheck shell=bash disable=SC2034 # the scripts use these

build=$1 version=$2 output=$3
umask 022
export LC_ALL=C.UTF-8

stage=$(mktemp -d "$(realpath "$build")/stage.XXXXXX")
trap 'rm -rf "$stage"' EXIT

# The same commit and libraries give the same bytes. An unpacked source archive has no commit.
commit=$(git describe --always --dirty --abbrev=40 --exclude '*' 2>/dev/null) || commit=unknown
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)}"
export SOURCE_DATE_EPOCH

# It is linked into the program, so no list of shared libraries shows it.
static_package=libmruby-dev
