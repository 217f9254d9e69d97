// Each script only asks `aidlc complete`, so one that was saved to a file stays right after an upgrade.

import { usageError } from "../../../core/errors.ts";
import { suggest } from "../../../core/text/nearest.ts";
import type { Invocation, Report } from "../command.ts";

const SCRIPTS = new Map(
  Object.entries({
    bash: `# In ~/.bashrc: source <(aidlc completions bash)
_aidlc() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("\${line%%$'\\t'*}")
  done < <(aidlc complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _aidlc aidlc`,

    zsh: `#compdef aidlc
# In ~/.zshrc, after compinit: source <(aidlc completions zsh)
_aidlc() {
  local -a found
  found=(\${(f)"$(aidlc complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if [[ -n $found ]]; then _describe aidlc found; else _files; fi
}
if [[ $funcstack[1] == _aidlc ]]; then _aidlc; else compdef _aidlc aidlc; fi`,

    fish: `# aidlc completions fish > ~/.config/fish/completions/aidlc.fish
function __aidlc_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found (aidlc complete $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c aidlc -f -a '(__aidlc_complete)'`,
  }),
);

export function completions({ words: [shell = ""] }: Invocation): Report {
  const script = SCRIPTS.get(shell);
  if (!script) throw usageError(`There are no completions for "${shell}".`, suggest(shell, [...SCRIPTS.keys()]));
  return { json: { shell, script }, text: script };
}
