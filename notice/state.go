package notice

// State is what is known of a notice. No state is called "failed": what is not
// known is Unconfirmed.
type State string

// The states of a notice.
const (
	Pending     State = "pending"     // No message exists.
	Sending     State = "sending"     // In doubt, and attempts remain.
	Unconfirmed State = "unconfirmed" // In doubt, and attempts ran out.
	Accepted    State = "accepted"    // The gateway has it.
	Delivered   State = "delivered"   // The carrier confirmed it.
	Undelivered State = "undelivered" // The gateway took it, then reported failure.
	NotSent     State = "not_sent"    // No message exists, and none will.
)

// States lists every state, in the order of a notice's life.
func States() []State {
	return []State{Pending, Sending, Unconfirmed, Accepted, Delivered, Undelivered, NotSent}
}

// InDoubt reports whether a message may exist that no receipt has named yet.
func (s State) InDoubt() bool { return s == Sending || s == Unconfirmed }

// Closed reports whether the notice has an outcome and will never be posted again.
func (s State) Closed() bool { return s != Pending && !s.InDoubt() }

// Channel is the way by which a notice goes.
type Channel string

// The channels.
const (
	SMS   Channel = "sms"
	Email Channel = "email"
)

// Reason says what a Pending notice waits for, or why a notice is NotSent.
// On an Unconfirmed notice it names what forbids further posts. An Undelivered one may be OptedOut.
type Reason string

// Why a notice is NotSent.
const (
	Rejected Reason = "rejected"  // The gateway refused the number or the text.
	OptedOut Reason = "opted_out" // The customer replied STOP.
	Blocked  Reason = "blocked"   // An allow-list forbids the number.
	Expired  Reason = "expired"
	Canceled Reason = "canceled"
	Absent   Reason = "absent" // It was posted, and the gateway's log shows no message.

	Withdrawal    Reason = "withdrawal"     // It is a withdrawal, which says nothing.
	ToldElsewhere Reason = "told_elsewhere" // It was offered as already told.
	Replaced      Reason = "replaced"       // A later notice about its parcel was posted. A Pending notice has this reason while the later one is due.
	TooMany       Reason = "too_many"       // The customer has had as many messages as a day allows.
)

// What a Pending notice waits for.
const (
	WaitSendAfter  Reason = "send_after"
	WaitQuietHours Reason = "quiet_hours"
	WaitTwin       Reason = "twin"        // The same text to the same number is in doubt.
	WaitHeld       Reason = "held"        // The gateway is down, throttling, or refusing the account.
	WaitPaused     Reason = "paused"      // An operator paused sending.
	WaitRate       Reason = "rate"        // Its turn under SENDONCE_RATE.
	WaitDailyLimit Reason = "daily_limit" // Its brand has sent as many messages as a day allows.
	// WaitCatchingUp waits while the gateway's log is read for posts that the database may have forgotten.
	WaitCatchingUp Reason = "catching_up"
	// WaitMoved waits for a person to say whether this ledger is the real one or a copy.
	WaitMoved Reason = "moved"
	// WaitUnconfigured waits for settings that it needs: its brand, a route to its country,
	// a template that can use its data, or a mail server.
	WaitUnconfigured Reason = "unconfigured"
)

// NotSentReasons lists every reason that a NotSent notice can have.
func NotSentReasons() []Reason {
	return []Reason{Rejected, OptedOut, Blocked, Expired, Canceled, Absent, Withdrawal, ToldElsewhere, Replaced, TooMany}
}
