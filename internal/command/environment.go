package command

import (
	"io"
	"os"
	"os/user"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/setup"
)

// environment is in the form of os.Environ.
type environment []string

// site is what a command works on.
type site struct {
	settings config.Config
	// ledger is nil if the command can do without DATABASE_URL, and it is not set.
	ledger *ledger.Ledger
}

// configuredBrands returns the brands in this command's configuration file. The running service may not have them yet.
func (on site) configuredBrands() (brands []installation.Brand) {
	for _, one := range on.settings.Brands {
		brands = append(brands, installation.Brand{Name: one.Name, Routes: one.Routes})
	}
	return brands
}

type action func(cmd *cobra.Command, args []string, on site) error

// withLedger opens the ledger and runs act. It requires DATABASE_URL, but no gateway settings.
func (env environment) withLedger(act action) func(*cobra.Command, []string) error {
	return env.with(config.NeedDatabase, act)
}

// routes reads the gateway's settings too. A program's own gateway, unless it is nil, stands in for the environment's.
func (env environment) routes(own gateway.Gateway) (routing.Table, error) {
	settings, err := setup.LoadForGateway(env, config.NeedDatabase, own)
	if err != nil {
		return routing.Table{}, err
	}
	return setup.NewRoutes(settings, own)
}

func (env environment) with(needs config.Need, act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		var on site
		if on.settings, err = config.Load(env, needs); err != nil {
			return err
		}
		if on.settings.DatabaseURL != "" {
			if on.ledger, err = setup.OpenLedger(cmd.Context(), on.settings); err != nil {
				return err
			}
			defer on.ledger.Pool().Close()
			if on.ledger, err = setup.AsServed(cmd.Context(), on.ledger, env); err != nil {
				return err
			}
		}
		return act(cmd, args, on)
	}
}

// withInput reads a file, or standard input for "-".
func withInput(cmd *cobra.Command, path string, read func(io.Reader) error) error {
	if path == "-" {
		return read(cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// operatorName names who ran the command, for a notice's history.
func operatorName() string {
	if current, err := user.Current(); err == nil {
		return current.Username + " (command)"
	}
	// A container's user often has no name.
	return "uid " + strconv.Itoa(os.Getuid()) + " (command)"
}
