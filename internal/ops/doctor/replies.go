package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
)

// checkReplies tries both ways by which a reply can come: the gateway's log, and its webhook.
func (e *exam) checkReplies(ctx context.Context) Check {
	if !e.answered[e.route] {
		return skipped("needs the credentials")
	}
	lister, lists := e.gateway.(gateway.ReplyLister)
	sender := e.gateway.Contract().Sender
	switch {
	case !lists:
		return skipped("this gateway lists no replies")
	case sender.Service == "" && strings.ContainsFunc(sender.From, unicode.IsLetter):
		return warn("the sender is a name, which nobody can answer, so no STOP can arrive",
			"name another way to opt out in the text, and enter those with `sendonce optout add`")
	}
	logged, _, err := lister.ReplyPage(ctx, time.Now().Add(-24*time.Hour), "")
	if err != nil {
		return warn("the log of replies cannot be read, so a STOP that no webhook brings is missed: "+err.Error(), "check that the credentials may list messages")
	}
	const byLog = "replies are read from the gateway's log"
	reader, pushes := e.gateway.(gateway.ReplyReader)
	switch {
	case pushes && e.settings.PublicURL != "":
		return e.checkInbound(ctx, e.settings.PublicURL+reader.ReplyPath(), logged)
	case sender.Service != "" && len(logged) == 0:
		return warn(byLog+", which shows none in the last day; a messaging service with no inbound URL logs none",
			"set SENDONCE_PUBLIC_URL and the service's inbound URL, or have it defer to its numbers; see docs/integrate/replies.md")
	case pushes:
		return ok(byLog + " alone, since SENDONCE_PUBLIC_URL is unset")
	}
	return ok(byLog)
}

// checkInbound goes by the latest reply, because only a reply shows where the gateway posts them.
func (e *exam) checkInbound(ctx context.Context, url string, logged []gateway.Reply) Check {
	if isLocal(host(url)) && !isLocal(host(e.baseURL())) {
		return warn("replies come only from the gateway's log, as the gateway cannot reach "+url, "see the check of callbacks above")
	}
	if err := reachesUs(ctx, url); err != nil {
		return warn("replies come only from the gateway's log: "+err.Error(), "check that `sendonce serve` runs, and let any proxy pass this path")
	}
	reached := "the log of replies can be read, and from this host " + url + " reaches sendonce"
	if len(logged) > 0 && e.ledger != nil {
		switch latest, err := customer.Of(e.ledger).Reply(ctx, logged[0].MessageID); {
		case err != nil && !errors.Is(err, customer.ErrNoReply):
			return fail(err.Error(), "see the database's checks above")
		case latest.Pushed:
			return ok(reached + "; the latest reply came that way")
		}
		return warn(reached+", but the latest reply did not come that way, so a STOP waits for the next read of the log",
			"make that the sender's inbound URL at the gateway, unless another app needs it; see docs/integrate/replies.md")
	}
	return ok(reached + "; no reply in the last day shows whether that is the sender's inbound URL")
}

func (e *exam) checkOptOuts(ctx context.Context) Check {
	if e.ledger == nil {
		return skipped("needs the schema")
	}
	counts, err := customer.Of(e.ledger).OptOutCounts(ctx)
	if err != nil {
		return fail(err.Error(), "see the database's checks above")
	}
	each := []string{}
	for _, brand := range slices.Sorted(maps.Keys(counts)) {
		each = append(each, fmt.Sprint(counts[brand], " of the brand ", brand))
	}
	return ok("the key in the database fits the stored opt-outs, of which there are " + cmp.Or(strings.Join(each, ", "), "none"))
}
