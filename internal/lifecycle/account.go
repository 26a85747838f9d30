package lifecycle

import (
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// AdoptThrough is Adopt for a receipt from that route's account. A restored backup may not know of the post,
// so the notice is then given the route, and its status is asked of the right account.
func (e *Entry) AdoptThrough(route string, account gateway.Contract, evidence Evidence) error {
	had, knewPost := e.MessageID, !e.Unclaimed() && e.PostedWith(account)
	err := e.Adopt(evidence)
	if err == nil && e.MessageID != had && !knewPost {
		e.Route, e.Gateway, e.Account, e.Workspace = route, account.Name, account.Account, account.Workspace
		e.Sender = gateway.Sender{}
	}
	return err
}

// Unclaimed reports whether the ledger knows of no post that made, or may have made, a message.
func (e *Entry) Unclaimed() bool {
	return e.Gateway == "" || e.State == notice.Pending || e.OnlyGapDoubt()
}
