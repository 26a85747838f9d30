package lifecycle

import (
	"cmp"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// HonourOptOuts stops a text that none of those senders may post, and reports whether the notice may go on.
func (e *Entry) HonourOptOuts(senders ...optout.Sender) bool {
	if !e.Traits().ToPhone || !e.OptOuts.Stands() || slices.ContainsFunc(senders, e.OptOuts.Allows) {
		return true
	}
	e.Stop(notice.OptedOut, "the customer has opted out of texts", "")
	return false
}

// StopIfOptedOut closes a pending text that no sender may post. One in doubt is left to its job, as its receipt may be on the way.
func (e *Entry) StopIfOptedOut(by string) {
	if e.State == notice.Pending && e.Traits().ToPhone && e.OptOuts.Total {
		e.Stop(notice.OptedOut, "the customer has opted out of texts", by)
	}
}

// Poster is the sender that made the posts.
func (p Posts) Poster() optout.Sender {
	return optout.SenderOf(gateway.Contract{Name: p.Gateway, Account: p.Account, Workspace: p.Workspace, Sender: p.Sender})
}

// learnOptOut keeps a gateway's word that the customer has opted out, whatever has become of the notice.
// The opt-out is dated at the post, so that a late callback does not undo a START that came after it.
func (e *Entry) learnOptOut(number string, refuser optout.Sender, route string, late bool) {
	if number == "" {
		return
	}
	now := e.Clock()
	posted := cmp.Or(e.LastPost, now)
	e.Unsaved.Any, e.Unsaved.Learnt = true, &optout.PhoneWord{Number: number, Word: optout.Word{
		Stops: true, Source: optout.ByGateway, Obeyed: true, Late: late, Brands: []string{e.Brand}, Senders: []optout.Sender{refuser}, Route: route,
		At: now, Said: posted, Since: posted,
	}}
}

// weighReceipt learns from a receipt whether its sender has the number as opted out.
func (e *Entry) weighReceipt(receipt gateway.Receipt) {
	if receipt.OptedOut {
		e.learnOptOut(cmp.Or(e.To, receipt.To), e.Poster(), e.Route, true)
	} else {
		e.Unsaved.OutlivedRefusal = slices.Contains(e.OptOuts.Refusers, e.Poster())
	}
}
