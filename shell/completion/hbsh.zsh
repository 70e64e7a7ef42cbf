#compdef hbsh
# Completion for hbsh in zsh. The program itself says what may follow, from its table of commands and from the cluster.

local line
local -a whole open
for line in ${(f)"$(${~words[1]} --complete "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"}; do
  line=${${line//:/\\:}/$'\t'/:}
  # After a family comes its qualifier.
  if [[ $line == *'\:' ]]; then open+=($line); else whole+=($line); fi
done
_describe hbsh whole -- open -S '' || _files
