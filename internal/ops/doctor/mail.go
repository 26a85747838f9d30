package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/setup"
)

// checkMail signs in to the mail server, and names no sender or recipient.
func (e *exam) checkMail(ctx context.Context) Check {
	if e.partial {
		return skipped("needs the settings")
	}
	client, err := setup.NewMail(e.settings)
	if err != nil {
		return fail(err.Error(), "see docs/integrate/email.md")
	} else if client == nil {
		return skipped("SENDONCE_SMTP_URL is not set")
	}
	session, err := client.Open(ctx)
	if err != nil {
		mend := "check the host and port in SENDONCE_SMTP_URL, and that this machine may reach them. Port 465 takes smtps://, and 587 takes smtp://"
		if failure := gateway.Classify(err); slices.Contains([]string{"smtp:534", "smtp:535"}, failure.Code) {
			mend = "check the user and password in SENDONCE_SMTP_URL. Characters such as @ : / # and % in them must be percent-encoded"
		}
		return fail(client.Server()+": "+err.Error(), mend)
	}
	session.Close()

	senderless := slices.DeleteFunc(slices.Sorted(maps.Keys(e.routes.Brands)), client.HasSender)
	how := " without TLS, as it is on loopback"
	if session.Encrypted {
		how = " over TLS"
	}
	switch {
	case len(senderless) > 0:
		return warn("the mail of these brands would wait, as they have no sender: "+strings.Join(senderless, ", "), "set SENDONCE_EMAIL_FROM, or each brand's email_from")
	case session.SignedIn:
		return ok("signed in to " + client.Server() + how + ", and sent nothing")
	case client.HasCredentials():
		return warn(client.Server()+" offers no sign-in, so the user and password are not used", "check the host and port in SENDONCE_SMTP_URL, or take the user and password out of it")
	}
	return ok("reached " + client.Server() + how + ", with no user to sign in as, and sent nothing")
}
