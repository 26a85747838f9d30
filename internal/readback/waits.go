package readback

import (
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
)

// Pieces about the brand of a notice n.
const (
	heldRoutes = `ARRAY(SELECT route FROM sendonce.hold)`

	brandUnknown = `n.brand <> ALL(ARRAY(SELECT name FROM sendonce.brand))`
	// A text is held up only if every route of its brand is. A mail takes none of them.
	noticePaused = `(` + rivertable.PausedAt + ` IS NOT NULL OR n.brand = ANY(` + ledger.PausedBrands + `)
		OR n.channel = 'sms' AND n.brand = ANY(ARRAY(SELECT name FROM sendonce.brand WHERE routes <@ ` + ledger.PausedRoutes + `)))`
	brandHeld = `n.brand = ANY(ARRAY(SELECT name FROM sendonce.brand WHERE routes <@ (` + ledger.PausedRoutes + ` || ` + heldRoutes + `)))`
)

// Silent holds for a withdrawal or an already-told notice n. While it is pending its row has the reason with which
// it will close, so that counting a backlog reads no other table.
const Silent = `n.reason IN ('withdrawal', 'told_elsewhere')`

// shownReason adds the waits that concern a whole backlog. Storing them on each notice
// would make the writes of an outage grow with the backlog.
const shownReason = `CASE
	WHEN n.state <> 'pending' THEN n.reason
	WHEN ` + Silent + ` THEN ''
	WHEN (SELECT halt FROM sendonce.standing) <> '' AND n.ready_at <= now() AND n.brand <> ALL(ARRAY(SELECT unnest(caught_up) FROM sendonce.standing))
		THEN (SELECT halt FROM sendonce.standing)
	WHEN ` + brandUnknown + ` THEN 'unconfigured'
	WHEN n.ready_at > now() OR n.reason = 'unconfigured' THEN n.reason
	WHEN ` + noticePaused + ` THEN 'paused'
	WHEN n.reason <> 'replaced' AND n.brand = ANY(` + installation.AtDailyLimit + `) THEN 'daily_limit'
	WHEN n.reason IN ('held', 'twin', 'replaced') THEN n.reason
	WHEN n.channel = 'email' THEN CASE WHEN '` + lifecycle.MailRoute + `' = ANY(` + heldRoutes + `) THEN 'held' ELSE '' END
	WHEN ` + brandHeld + ` THEN 'held'
	WHEN EXISTS (SELECT FROM sendonce.feature WHERE name = 'rate') THEN 'rate'
	ELSE '' END`
