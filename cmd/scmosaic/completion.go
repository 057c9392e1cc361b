package main

import "fmt"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Example, with the line for ~/.bashrc, ~/.zshrc or ~/.config/fish/config.fish:

	eval "$(scmosaic completion bash)"
	eval "$(scmosaic completion zsh)"
	scmosaic completion fish | source`
}

// The scripts call scmosaic back with the line so far in COMP_LINE, and let the shell offer files otherwise.
const bashCompletion = "complete -o default -C scmosaic scmosaic"

var completionScripts = map[string]string{
	"bash": bashCompletion,
	"zsh":  "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && bashcompinit\n" + bashCompletion,
	"fish": `complete -c scmosaic -a '(env COMP_LINE=(commandline -cp) scmosaic)'`,
}

func (c *completionCommand) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
