package pager

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

// keys names incidents at PagerDuty. A copy of a ledger has its original's name until a person declares it a copy.
// So during a halt the keys are made from the database's place and address, and a copy cannot resolve the original's incidents.
type keys struct {
	publicURL, database string
	// These are from the last reading of the ledger.
	installation, place string
	halted              bool
}

func (k *keys) follow(status report.Status) {
	k.installation, k.place, k.halted = status.Installation, status.Home.Place, status.Home.Halt != ""
}

func (k *keys) of(incident string) string {
	if k.halted || ofHome(incident) {
		return key(k.place+" "+k.database+" "+k.publicURL, incident)
	}
	return key(k.installation+" "+k.publicURL, incident)
}

// standsIn reports whether the incident will have another key once the halt is over.
func (k *keys) standsIn(incident string) bool { return k.halted && !ofHome(incident) }

func ofHome(incident string) bool {
	name, _, _ := strings.Cut(incident, "/")
	return alarm.Named(name).OfHome
}

func key(owner, incident string) string {
	digest := sha256.Sum256([]byte(owner))
	return fmt.Sprintf("sendonce/%x/%s", digest[:8], incident)
}
