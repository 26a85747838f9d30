package command

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/service"
)

// The live heap is small, so at Go's default of 100 a busy process spends a fifth of its time collecting.
const gcPercent = 500

// When large batches swell the live heap, six times its size would not fit a container of 256 MiB.
const softMemoryLimit = 160 << 20

func serveCommand(env environment) *cobra.Command {
	var noWork bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service, which takes notices and sends them",
		Long: `Run the service. It serves the HTTP API and the console, sends the notices, and
finds out what became of them. It needs DATABASE_URL and a gateway's settings.
Any number of copies may share one database. The log goes to standard error, as JSON.

SIGTERM or Ctrl-C lets the sends under way finish and be recorded. A second signal
exits at once, and those sends are later looked up in the gateway's log.`,
		Example: `  sendonce serve
  sendonce serve --no-work`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, config.NeedDatabase|config.NeedGateway)
			if err != nil {
				return err
			}
			log := service.NewLogger(cmd.ErrOrStderr(), settings.LogLevel)
			for _, name := range config.Unknown(env) {
				log.Warn("this is not a setting, so it is ignored; see docs/reference/settings.md", zap.String("name", name))
			}
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(softMemoryLimit)
			}
			return service.Run(cmd.Context(), settings, service.Options{Log: log, NoWork: noWork})
		},
	}
	cmd.Flags().BoolVar(&noWork, "no-work", false, "only take notices, and leave the sending to other copies")
	return cmd
}
