package command

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ops/doctor"
)

func doctorCommand(env environment, own gateway.Gateway) *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and send nothing",
		Long: `Check the settings, the database, the gateway, replies, opt-outs, templates, email,
Shopify, the outbox, webhooks and paging, and say how to mend what is wrong. Run it
with the service's settings, and while the service runs, so that its public URL
can be tried.

It exits non-zero if a check fails. A warning does not count.`,
		Example: `  sendonce doctor`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := doctor.RunWithGateway(cmd.Context(), env, own)
			err := answer(cmd, map[string][]doctor.Check{"checks": checks}, func(p *page) {
				for _, check := range checks {
					if check.Mend != "" {
						check.Detail = strings.TrimSuffix(check.Detail, ".") + ". To mend it: " + check.Mend + "."
					}
					p.row(string(check.Verdict), check.Title(), check.Detail)
				}
			})
			var failed []string
			for _, check := range checks {
				if check.Verdict == doctor.Fail {
					failed = append(failed, check.Title())
				}
			}
			if len(failed) > 0 {
				return errors.New(counted(len(failed), "check") + " failed: " + strings.Join(failed, ", "))
			}
			return err
		},
	})
}
