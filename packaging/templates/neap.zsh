#compdef neap
# @NOTE@

_neap_file() {
  compset -P 1 '*='
  _files
}

local curcontext=$curcontext state state_descr line command=${words[(r)(${(j:|:)${=:-@COMMANDS@}})]}
local -A opt_args
local -a commands=(
@ZSH_COMMANDS@
)
local -a flags=(
@ZSH_COMMON@
)

case $command in
@ZSH_FLAGS@
esac

_arguments -C -S $flags '1: :->command' '2: :->subject' '*: :->more' && return
case $state:$command in
(command:*) _describe command commands ;;
(subject:ops) compadd -- ${${${(M)${(f)"$(command neap ops 2>/dev/null)"}:#  *}#  }%% *} ;;
(subject:info) ;;
(subject:run) _files -g '*.(#i)(lua|yaml|yml|json|onnx)(-.)' ;;
(subject:*) _files -g '*.(#i)(yaml|yml|json|onnx)(-.)' ;;
(more:run) [[ $line[2] == *.lua ]] && _files ;;
esac
