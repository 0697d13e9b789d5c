# shellcheck shell=bash
# @NOTE@

_neap() {
    # Bash cuts words at = and :, and replaces only the last piece. This needs them whole.
    local line=${COMP_LINE:0:COMP_POINT} all word='' piece=$2
    # shellcheck disable=SC2162 # a backslash keeps a space in its word
    read -a all <<<"$line"
    [[ $line == *[^\\][[:space:]] ]] || { word=${all[-1]} && unset 'all[-1]'; }

    local valued=' @BASH_VALUED@ '
    local flag='' command='' subject='' before
    for before in "${all[@]:1}"; do
        if [[ $flag || $before == -* ]]; then
            [[ ! $flag && $valued == *" $before "* ]] && flag=$before || flag=''
        elif [[ $command ]]; then
            subject=${subject:-$before}
        else
            command=$before
        fi
    done
    [[ $flag || $word != --*=* ]] || flag=${word%%=*} word=${word#*=}

    local flags='@BASH_COMMON@'
    case $command in
@BASH_FLAGS@
    esac

    local words='' files=''
    COMPREPLY=()
    case $flag in
@BASH_VALUES@
    *)
        if [[ $subject == *.lua ]]; then
            files=1
        elif [[ $word == -* || $subject || $command == info ]]; then
            words=$flags
        elif [[ $command == ops ]]; then
            words=$(command neap ops 2>/dev/null | sed -n 's/^  \([a-z0-9_]*\) .*/\1/p')
        elif [[ $command ]]; then
            files=1
        else
            words='@COMMANDS@'
        fi
        ;;
    esac

    if [[ $files ]]; then
        compopt -o default 2>/dev/null # with no replies, Bash offers files itself
    else
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
        COMPREPLY=("${COMPREPLY[@]#"${word%"$piece"}"}")
    fi
}

complete -F _neap neap
