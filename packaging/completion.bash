# Bash completion for mcrewrite. Options, architectures and passes come from its help, so they cannot go stale.
_mcrewrite() {
  local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} help words prefix=
  # Bash makes a word of each `=`.
  if [[ $current == = ]]; then
    current=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  help=$("$1" -help 2>/dev/null)
  case ${option/#--/-} in
    -march) words=$(sed -n 's/,//g; s/^Architectures: //p' <<<"$help") ;;
    -run-pass | -start-before | -start-after | -stop-before | -stop-after)
      words=$(sed -n 's/,//g; s/^Passes: //p' <<<"$help")
      [[ $option == *-run-pass ]] && words+=" none"
      [[ $current == *,* ]] && prefix=${current%,*},
      ;;
    -regalloc) words="global linearscan bigblock local simple" ;;
    -spiller) words="local simple" ;;
    *)
      # With no match, bash completes file names.
      [[ $current == -* ]] || return 0
      words="$(sed -n 's/^  \(-[a-z-]*[a-z]\).*/\1/p' <<<"$help") -O0 -O1 -O2 -O3"
      [[ $current == --* ]] && prefix=-
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${current#"$prefix"}")
}
complete -o default -F _mcrewrite mcrewrite
