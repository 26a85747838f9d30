package servicetest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
	"github.com/sendonce/sendonce/internal/setup"
)

// Account is a simulated gateway account, for the routes of a file.
type Account struct {
	*simulator.Simulator
	URL     string
	options simulator.Options
}

// FirstAccount is the one that the environment's settings name.
func (s *Shop) FirstAccount() Account { return Account{s.Sim, s.SimURL, s.Options.Simulator} }

// AddAccount starts a simulator with credentials of its own.
func (s *Shop) AddAccount() Account {
	n := len(s.others) + 11
	options := simulator.Options{
		AccountSID: fmt.Sprintf("AC%032d", n), AuthToken: fmt.Sprintf("%032d", n), BirdKey: fmt.Sprintf("%s%d", simulator.BirdKey, n),
	}
	sim, url := simtest.Start(s.tb, options)
	s.setInboundURL(sim)
	s.others = append(s.others, sim)
	return Account{sim, url, options}
}

// Twilio returns the keys of a Twilio route on the account, to go between braces.
func (a Account) Twilio(from string) string {
	return fmt.Sprintf("gateway: twilio, account_sid: %q, auth_token: %q, base_url: %q, from: %q",
		cmp.Or(a.options.AccountSID, simulator.AccountSID), cmp.Or(a.options.AuthToken, simulator.AuthToken), a.URL, from)
}

// Bird returns the keys of a Bird route on the account, to go between braces.
func (a Account) Bird(from string) string {
	return fmt.Sprintf("gateway: bird, api_key: %q, base_url: %q, from: %q", cmp.Or(a.options.BirdKey, simulator.BirdKey), a.URL, from)
}

// SetFile makes that YAML the file of SENDONCE_CONFIG, from the next start on.
func (s *Shop) SetFile(yaml string) {
	path := filepath.Join(s.tb.TempDir(), "sendonce.yml")
	require.NoError(s.tb, os.WriteFile(path, []byte(yaml), 0o600))
	s.Options.Env["SENDONCE_CONFIG"] = path
}

// Messages returns the messages of every account.
func (s *Shop) Messages() []simulator.Message {
	messages := s.Sim.Messages()
	for _, other := range s.others {
		messages = slices.Concat(messages, other.Messages())
	}
	return messages
}

// PublishBrands has the ledger know those brands and their routes, as if a replica that works no queue had them.
func (s *Shop) PublishBrands(brands map[string][]string) {
	s.tb.Helper()
	rules := setup.Rules(s.Settings())
	rules.Brands = brands
	require.NoError(s.tb, installation.Of(s.Ledger).Publish(s.tb.Context(), installation.Replica{ID: "brands", Working: true, Rules: rules}))
}
