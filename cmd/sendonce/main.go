// Sendonce texts a shop's customers that their order has shipped: never twice,
// never lost, and never with a false answer. docs/commands.md lists its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(1)
	}()
	os.Exit(execute(ctx, rootCommand(os.Environ())))
}

// execute runs the command and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	// An error can quote what was typed or stored.
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i, line := range lines {
		lines[i] = plain(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintln(root.ErrOrStderr(), "sendonce:", strings.Join(lines, "\n"))
	return 1
}

func rootCommand(env environment) *cobra.Command {
	root := &cobra.Command{
		Use:   "sendonce",
		Short: "Text customers that their order has shipped, and never twice",
		Long: `sendonce texts customers that their order has shipped: never twice, never lost,
and never with a false answer.

A notice is one text that one customer should get, and the gateway is the provider
that sends it: Twilio or Bird. A notice is in doubt while it is unknown whether the
gateway sent it, and closed once it has an outcome.

Start with "sendonce demo", or with docs/first-text.md. Settings come from the
environment, and docs/settings.md lists them.`,
		Example: `  sendonce demo
  sendonce migrate && sendonce doctor && sendonce serve`,
		Version:       thisBuild().String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Run",
		demoCommand(),
		serveCommand(env),
		migrateCommand(env),
		simulatorCommand(),
		hashPasswordCommand(),
	)
	group("Look",
		statusCommand(env),
		showCommand(env),
		listCommand(env),
		outboxCommand(env),
		reportCommand(env),
		previewCommand(env),
		auditCommand(env),
		doctorCommand(env),
	)
	group("Act",
		sendCommand(env),
		cancelCommand(env),
		resendCommand(env),
		resolveCommand(env),
		optoutCommand(env),
		forgetCommand(env),
		pauseCommand(env),
		resumeCommand(env),
	)
	root.AddCommand(versionCommand())
	return root
}

// oneArgument names what is missing, which cobra's own check does not.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s; see `%s --help`", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}
