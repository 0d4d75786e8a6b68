package cli

import (
	"fmt"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (completionCommand) Help() string {
	return `Examples:

    source <(registryd completion bash)
    registryd completion fish > ~/.config/fish/completions/registryd.fish`
}

// Each script has the shell run registryd with COMP_LINE set, and complete file names where that prints nothing.
var completionScripts = map[string]string{
	"bash": "complete -o default -C registryd registryd",
	"zsh":  "(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }\nautoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C registryd registryd",
	"fish": `complete -c registryd -a '(env COMP_LINE=(commandline -cp) registryd)'`,
}

func (k completionCommand) Run(c *console) error {
	_, err := fmt.Fprintln(c.out, completionScripts[k.Shell])
	return err
}
