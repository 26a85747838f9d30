// Package command has the commands' flags and printing. docs/reference/commands.md lists them.
package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/gateway"
)

// Main runs the command until a signal asks it to stop, and exits. A second signal exits at once.
func Main(root *cobra.Command) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(1)
	}()
	os.Exit(Execute(ctx, root))
}

// Execute runs the command and returns the exit code.
func Execute(ctx context.Context, root *cobra.Command) int {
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

// Root is the command sendonce. The lab's commands are passed in, so that a program that embeds sendonce does not build the lab.
func Root(environ []string, version string, lab ...*cobra.Command) *cobra.Command {
	env, thisBuild := environment(environ), readBuild(version)
	root := asRoot(&cobra.Command{
		Use:   "sendonce",
		Short: "Text customers that their order has shipped, and never twice",
		Long: `sendonce texts customers that their order has shipped: never twice, never lost,
and never with a false answer.

A notice is one text that one customer should get, and the gateway is the provider
that sends it: Twilio or Bird. A notice is in doubt while it is unknown whether the
gateway sent it, and closed once it has an outcome.

Start with "sendonce demo", or with docs/start/first-text.md. Settings come from the
environment, and docs/reference/settings.md lists them.`,
		Example: `  sendonce demo
  sendonce migrate && sendonce doctor && sendonce serve`,
		Version: thisBuild.String(),
	})
	root.SetVersionTemplate("{{.Version}}\n")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Run",
		serveCommand(env),
		migrateCommand(env),
		hashPasswordCommand(),
	)
	group("Look",
		statusCommand(env),
		showCommand(env),
		listCommand(env),
		exportCommand(env),
		outboxCommand(env),
		reportCommand(env),
		previewCommand(env),
		auditCommand(env, nil),
		doctorCommand(env, nil),
	)
	group("Act",
		sendCommand(env),
		cancelCommand(env),
		resendCommand(env),
		resolveCommand(env, nil),
		optoutCommand(env),
		forgetCommand(env),
		pauseCommand(env),
		resumeCommand(env),
	)
	for _, command := range lab {
		command.GroupID = "Run"
	}
	root.AddCommand(append(lab, versionCommand(thisBuild))...)
	return root
}

// ForGateway has the commands that need a gateway, for a program of that name which has its own.
func ForGateway(program string, environ []string, own gateway.Gateway) *cobra.Command {
	root := asRoot(&cobra.Command{Use: program, Short: "Run the commands of sendonce that need this program's gateway"})
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(auditCommand(environ, own), doctorCommand(environ, own), resolveCommand(environ, own))
	for _, command := range root.Commands() {
		command.Example = strings.ReplaceAll(command.Example, "sendonce ", program+" ")
	}
	return root
}

// asRoot leaves the printing of errors to Execute.
func asRoot(root *cobra.Command) *cobra.Command {
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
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
