# Bash completion for cleave. It reads the program's own help, so it knows every command and option.

_cleave_words() {
    local program=$1 previous=$3 current=$2 help
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z][a-z-]*\)  *[A-Z].*/\1/p'
        echo --help --version
        return
    fi
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
    if [[ $current == -* ]]; then
        sed -n 's/^  \(--[a-z-]*\) .*/\1/p' <<<"$help"
        echo --help
    elif ((COMP_CWORD == 2)) && [[ $previous != -* ]]; then
        # The words in lower case on the usage line, such as `add` and `drain`.
        sed -n 's/^Usage: .*\[OPTIONS\]//p' <<<"$help" | grep -oE '\b[a-z]+\b'
    fi
}

_cleave() {
    mapfile -t COMPREPLY < <(compgen -W "$(_cleave_words "$@")" -- "$2")
}

complete -o default -F _cleave cleave
