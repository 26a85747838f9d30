package ledger

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// Cancel forbids any further post. A notice in doubt becomes unconfirmed, not not_sent.
// Cancelling twice changes nothing; any other closed notice gives a Refusal.
func (l *Ledger) Cancel(ctx context.Context, id, by string) (*Entry, error) {
	return l.Change(ctx, id, func(e *Entry) error {
		if e.State.Closed() && e.Reason != notice.Canceled {
			return Refusal("it is already " + string(e.State) + ", so there is nothing to cancel")
		}
		e.Stop(notice.Canceled, "it was canceled", by)
		return nil
	})
}

// Resend makes a new notice, <id>~2, from a closed one, and returns its id.
// Asking again returns the same id with created unset. The resend of that one is <id>~3.
func (l *Ledger) Resend(ctx context.Context, id, by string) (resendID string, created bool, err error) {
	for {
		first, err := l.Load(ctx, id)
		switch {
		case err != nil:
			return "", false, err
		case first.ResentAs != "":
			return first.ResentAs, false, nil
		case !first.State.Closed():
			return "", false, Refusal("it is still " + string(first.State) + ", and a resend could text the customer twice; wait, or cancel or resolve it first")
		case first.To == "":
			return "", false, Refusal("its number and text have been erased; offer a new notice")
		}
		resendID = nextResendID(id)
		if created, err = l.saveResend(ctx, first, resendID, by); err != nil || created {
			return resendID, created, err
		}
	}
}

func nextResendID(id string) string {
	base, suffix, _ := strings.Cut(id, "~")
	number, _ := strconv.Atoi(suffix) // The first notice has no suffix.
	return base + "~" + strconv.Itoa(max(number, 1)+1)
}

// saveResend raises the first notice's version in the same statement, so that a late
// receipt which races with it must read again, and then sees the resend to cancel.
func (l *Ledger) saveResend(ctx context.Context, first *Entry, resendID, by string) (created bool, err error) {
	first.note(by, "Resent as "+resendID+".")
	batch := durably()
	batch.Queue(`
		WITH first AS (
			UPDATE sendonce.notice SET resent_as = $3, version = version + 1, history = history || $4
			WHERE id = $1 AND version = $2 RETURNING id, recipient, body, time_zone
		), resend AS (
			INSERT INTO sendonce.notice (seq, job_id, id, resend_of, recipient, body, time_zone, fresh_from, ready_at)
			SELECT nextval('sendonce.notice_seq'), nextval('sendonce.river_job_id_seq'), $3, id, recipient, body, time_zone, now(), now()
			FROM first RETURNING id, job_id
		), job AS (
			INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts)
			SELECT job_id, '`+SendKind+`', '`+SendQueue+`', jsonb_build_object('notice_id', id), $5 FROM resend
		)
		SELECT count(pg_notify('sendonce.river_insert', '{"queue":"`+SendQueue+`"}')) > 0 FROM resend`,
		first.ID, first.version, resendID, historyLines(first.events), l.timing.Attempts,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&created) })
	if err := l.send(ctx, batch); err != nil {
		return false, err
	}
	return created, nil
}
