# Completion for hbsh in bash. The program itself says what may follow, from its table of commands and from the cluster.
# shellcheck shell=bash

_hbsh() {
  local line=${COMP_LINE:0:COMP_POINT} word
  # bash replaces only what follows the last colon or equals sign.
  local typed=${line##*[[:space:]\'\"]}
  local kept=${typed%"$2"}
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    COMPREPLY+=("${word#"$kept"}")
  done < <("${1/#\~/$HOME}" --complete "$line" 2>/dev/null)
  if [[ ${COMPREPLY[0]-} == *: ]]; then compopt -o nospace; fi
}

complete -o default -F _hbsh hbsh
