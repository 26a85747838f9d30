// Sendonce texts a shop's customers that their order has shipped: never twice,
// never lost, and never with a false answer. docs/reference/commands.md lists its commands.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/command"
)

// version is set by a release build, with -ldflags "-X main.version=v1.2.3".
var version string

func main() { command.Main(rootCommand(os.Environ())) }

// rootCommand adds the commands that need internal/lab. Package command has all the others.
func rootCommand(env []string) *cobra.Command {
	return command.Root(env, version, demoCommand(), simulatorCommand(env))
}
