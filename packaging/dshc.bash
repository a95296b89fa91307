# Completion for bash. dshc itself lists the words, so plugins' commands are among them.
_dshc() {
    local first=1 options=() words word
    while [[ ${COMP_WORDS[first]} == --profile || ${COMP_WORDS[first]} == --patch ]]; do
        # A layer can load code, so completion never passes one on.
        [[ ${COMP_WORDS[first]} == --profile ]] && options=(--profile "${COMP_WORDS[first + 1]}")
        first=$((first + 2))
    done
    COMPREPLY=()
    ((COMP_CWORD >= first)) || return 0
    words=$("$1" "${options[@]}" help --complete -- "${COMP_WORDS[@]:first:COMP_CWORD-first}" \
        2>/dev/null)
    ((COMP_CWORD > first)) || words+=$'\n--profile\n--patch\n--version'
    while read -r word; do
        if [[ $word == "$2"* && ($word != -* || $2 == -*) ]]; then
            COMPREPLY+=("$word")
        fi
    done <<<"$words"
}
complete -o default -F _dshc dshc
