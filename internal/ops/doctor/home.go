package doctor

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/home"
)

func (e *exam) checkHome(ctx context.Context) Check {
	if e.ledger == nil {
		return skipped("needs the schema")
	}
	progress, err := home.Of(e.ledger).Progress(ctx)
	if err != nil {
		return refused(err)
	}
	var originals []string
	// The outbox's own check reports an address that cannot be read.
	if box, err := pgx.ParseConfig(e.settings.OutboxURL); err == nil && e.settings.OutboxURL != "" && progress.Refuses(home.AddressOf(box)) {
		originals = append(originals, "SENDONCE_OUTBOX_URL")
	}
	if progress.Refuses(e.settings.WebhookURL) {
		originals = append(originals, "SENDONCE_WEBHOOK_URL")
	}
	switch {
	case progress.Due() != "":
		return fail(progress.Why(), progress.Due())
	case len(originals) > 0:
		return fail("this ledger is a copy, so `sendonce serve` refuses its original's "+strings.Join(originals, " and "), "unset that, or give the copy its own")
	case progress.Halt != "":
		return warn(progress.Why(), "it ends by itself while `sendonce serve` runs without --no-work, with the routes of every brand")
	case progress.Forgot != "":
		return warn(progress.Loss(), "see docs/operate/restore.md")
	}
	return ok("no sign of a restore or a copy")
}
