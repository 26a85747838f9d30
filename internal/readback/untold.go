package readback

import "strings"

// This file holds the SQL that judges a customer by the whole chain. Lists and counts share it, so that they agree.

// chainOfN is a FROM clause with a row o for each notice in n's chain, and with n's own content as own. o.state is NULL for an open notice.
// No id holds a character above the tilde, and OFFSET 0 keeps each scan on its key.
const chainOfN = `(SELECT ` + linkColumns + ` FROM sendonce.notice WHERE seq = n.seq OFFSET 0) own, LATERAL (
	SELECT link.*, (SELECT state FROM sendonce.outcome WHERE seq = link.seq) FROM (
		SELECT ` + linkColumns + ` FROM sendonce.notice WHERE id = split_part(own.id, '~', 1)
		UNION ALL
		SELECT ` + linkColumns + ` FROM sendonce.notice WHERE id > split_part(own.id, '~', 1) || '~' AND id < split_part(own.id, '~', 1) || chr(127)
	) link OFFSET 0) o`

const (
	linkColumns = `seq, id, recipient, body, channel, created_at, number_edition, text_edition`
	// These follow lifecycle.Entry's SamePhone and SameText. A mail goes to the same customer, whatever the number.
	sameCustomer = `(o.channel = 'email' OR coalesce(o.recipient = own.recipient, o.number_edition IS NOT DISTINCT FROM own.number_edition))`
	sameText     = `o.text_edition IS NOT DISTINCT FROM own.text_edition AND coalesce(o.body = own.body, true)`
)

// ChainTexts selects the other notices of n's chain whose text reached, or is on its way to, the same number, and its mails that went.
const ChainTexts = `SELECT FROM ` + chainOfN + ` WHERE o.seq <> n.seq AND o.state IN ('accepted', 'delivered') AND ` + sameCustomer

// toldByChain holds if a notice of n's chain has taken n's words to the same customer.
// A text with no delivery report stops counting once a later one has failed.
const toldByChain = `EXISTS (SELECT FROM (
		SELECT o.seq, o.state, o.channel, ` + sameText + ` AS same_text, max(o.seq) FILTER (WHERE o.state = 'undelivered') OVER () AS last_failed
		FROM ` + chainOfN + ` WHERE ` + sameCustomer + `) o
	WHERE o.same_text AND (o.state = 'delivered' OR o.state = 'accepted' AND (o.channel = 'email' OR o.seq > coalesce(o.last_failed, 0))))`

// owed holds for a notice n unless it has nothing to tell, or a later one about its parcel tells it.
const owed = `NOT (` + Silent + ` OR n.reason = 'replaced')`

// endsUntold holds for a chain's last notice n if it is closed, and the customer has neither a text nor a mail.
const endsUntold = `n.listed_as IN ('not_sent', 'undelivered') AND n.resent_as IS NULL AND ` + owed + ` AND (n.resend_of IS NULL OR NOT ` + toldByChain + `)`

// A chain counts by its lifecycle.Chain.Outcome: the last notice or, if that was superseded, the text that has since failed.
const (
	untoldByLast    = endsUntold + ` AND NOT n.superseded`
	untoldByEarlier = `n.seq = ANY(ARRAY(
		SELECT (SELECT o.seq FROM ` + chainOfN + ` WHERE o.state = 'undelivered' ORDER BY o.seq DESC LIMIT 1)
		FROM sendonce.closed n WHERE n.closed_at > @untold_since AND n.superseded AND ` + endsUntold + `))`
)

// These hold for an open notice n whose customer is counted. A mail stays unconfirmed for good,
// so it leaves the count after report.Day, as a closed notice does.
const (
	pendingUntold = owed + ` AND (NOT n.successor OR NOT ` + toldByChain + `)`
	inDoubtUntold = pendingUntold + ` AND NOT (` + MailInDoubt + ` AND n.last_post_at < now() - interval '24 hours')`
)

// UntoldOpen counts, by state and shown reason, the customers whose notice is open. Only a chain's last notice can be.
const UntoldOpen = `SELECT n.state, ` + shownReason + `, count(*) FROM sendonce.pending n WHERE ` + pendingUntold + ` GROUP BY 1, 2
	UNION ALL SELECT n.state, n.reason, count(*) FROM sendonce.in_doubt n WHERE ` + inDoubtUntold + ` GROUP BY 1, 2 ORDER BY 1, 2`

// UntoldClosed selects one notice for each customer who has been left untold since that SQL time. The union lets each kind use its own index.
func UntoldClosed(since string) string {
	const closed = `SELECT n.seq, n.state, n.reason, n.fault, n.brand, n.closed_at, n.detail FROM sendonce.closed n WHERE n.closed_at > @untold_since AND `
	return strings.ReplaceAll(closed+untoldByLast+` UNION ALL `+closed+untoldByEarlier, "@untold_since", since)
}

// maxTellApart bounds the work of UntoldTwice.
const maxTellApart = "5000"

// UntoldTwice counts each customer's untold notices after their first. It reads at most maxTellApart of each kind, so a large backlog is undercounted.
// An erased notice stands for a customer of its own.
func UntoldTwice(since string) string {
	some := func(from string) string {
		return `(SELECT n.seq FROM sendonce.` + from + ` LIMIT ` + maxTellApart + `)`
	}
	return `SELECT count(customer) - count(DISTINCT customer) FROM (
		SELECT (SELECT sendonce.contact_key(recipient, email) FROM sendonce.notice WHERE seq = untold.seq) AS customer FROM (` +
		some(`pending n WHERE `+pendingUntold) + ` UNION ALL ` + some(`in_doubt n WHERE `+inDoubtUntold) + `
		UNION ALL (SELECT seq FROM (` + UntoldClosed(since) + `) n LIMIT ` + maxTellApart + `)) untold OFFSET 0) customers`
}

// MailInDoubt holds for a notice n whose mail may have gone. Nothing can look it up, so it stays open for good.
const MailInDoubt = `n.state = 'unconfirmed' AND n.channel = 'email'`
