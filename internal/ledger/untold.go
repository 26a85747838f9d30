package ledger

import "strings"

// This file holds the SQL that judges a customer by the whole chain. Lists and counts share it, so that they agree.

// chainOfN is the closed notices o of the chain of n, whose content is own. No id holds a character above the tilde, and OFFSET 0 keeps each scan on its key.
const chainOfN = `(SELECT id, recipient FROM sendonce.notice WHERE seq = n.seq OFFSET 0) own, LATERAL (
	SELECT link.*, (SELECT state FROM sendonce.outcome WHERE seq = link.seq) FROM (
		SELECT seq, recipient, channel, created_at FROM sendonce.notice WHERE id = split_part(own.id, '~', 1)
		UNION ALL
		SELECT seq, recipient, channel, created_at FROM sendonce.notice WHERE id > split_part(own.id, '~', 1) || '~' AND id < split_part(own.id, '~', 1) || chr(127)
	) link OFFSET 0) o`

// ChainTexts selects the other notices of n's chain whose text reached, or is on its way to, the same number, and its mails that went.
// An erased number is taken to be the same, and so is that of a superseded notice, which gave way to such a text.
const ChainTexts = `SELECT FROM ` + chainOfN + `
	WHERE o.seq <> n.seq AND o.state IN ('accepted', 'delivered') AND (coalesce(o.recipient = own.recipient, true) OR o.channel = 'email' OR n.superseded)`

// owed holds for a notice n unless it has nothing to tell, or a later one about its parcel tells it.
const owed = `NOT (` + Silent + ` OR n.reason = 'replaced')`

// endsUntold holds for a chain's last notice n if it is closed, and the customer has neither a text nor a mail.
const endsUntold = `n.listed_as IN ('not_sent', 'undelivered') AND n.resent_as IS NULL AND ` + owed + ` AND (n.resend_of IS NULL OR NOT EXISTS (` + ChainTexts + `))`

// A chain counts by its lifecycle.Chain.Outcome: the last notice or, if that was superseded, the text that has since failed.
const (
	untoldByLast    = endsUntold + ` AND NOT n.superseded`
	untoldByEarlier = `n.seq = ANY(ARRAY(
		SELECT (SELECT o.seq FROM ` + chainOfN + ` WHERE o.state = 'undelivered' ORDER BY o.seq DESC LIMIT 1)
		FROM sendonce.closed n WHERE n.closed_at > @untold_since AND n.superseded AND ` + endsUntold + `))`
)

// These hold for an open notice n whose customer is counted. A mail stays unconfirmed for good,
// so it leaves the count after a Day, as a closed notice does.
const (
	pendingUntold = owed + ` AND (NOT n.superseded OR NOT EXISTS (` + ChainTexts + `))`
	inDoubtUntold = pendingUntold + ` AND NOT (` + mailInDoubt + ` AND n.last_post_at < now() - interval '24 hours')`
)

// UntoldOpen counts, by state and shown reason, the customers whose notice is open. Only a chain's last notice can be.
const UntoldOpen = `SELECT n.state, ` + shownReason + `, count(*) FROM sendonce.pending n WHERE ` + pendingUntold + ` GROUP BY 1, 2
	UNION ALL SELECT n.state, n.reason, count(*) FROM sendonce.in_doubt n WHERE ` + inDoubtUntold + ` GROUP BY 1, 2 ORDER BY 1, 2`

// UntoldClosed selects one notice for each customer who has been left untold since that SQL time. The union lets each kind use its own index.
func UntoldClosed(since string) string {
	const closed = `SELECT n.state, n.reason, n.fault, n.brand, n.closed_at, n.detail FROM sendonce.closed n WHERE n.closed_at > @untold_since AND `
	return strings.ReplaceAll(closed+untoldByLast+` UNION ALL `+closed+untoldByEarlier, "@untold_since", since)
}
