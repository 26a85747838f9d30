package simulator

import (
	"net/http"
	"reflect"
	"strconv"
	"time"
)

// Reply is what the client gets in place of the gateway's true answer.
type Reply int

const (
	ReplyNormal      Reply = iota
	ReplyHang              // nothing, until the client leaves
	ReplyReset             // the connection is reset
	ReplyCut               // the true status, and half of the body
	ReplyEmpty             // 200 {}
	ReplyBadGateway        // 502 in HTML
	ReplyServerError       // 500 in the provider's JSON
	ReplyUnavailable       // 503 in the provider's JSON
	ReplyRedirect          // 307 to the same URL
)

func (r Reply) String() string {
	return [...]string{"normal", "hang", "reset", "cut", "empty", "502", "500", "503", "307"}[r]
}

func (r Reply) isServerError() bool {
	return r == ReplyBadGateway || r == ReplyServerError || r == ReplyUnavailable
}

// Fault is the plan for one post, on either protocol. The zero value is a
// normal post. Set fields directly, or join constructors with And.
type Fault struct {
	// Name is the key in FaultCounts.
	Name string

	// AcceptAfter delays the creation of the message. The message is created
	// even if the client has left by then, unless AbortCancels is set.
	AcceptAfter time.Duration
	// AcceptGate, if not nil, also delays the creation until it is closed.
	AcceptGate <-chan struct{}
	// AbortCancels creates nothing if the client leaves before the creation.
	AbortCancels bool
	// CreatesNothing drops the request, and leaves Bird's key untouched. With
	// ReplyNormal the client is left hanging.
	CreatesNothing bool
	// ForgetKey makes Bird store no answer, as after a 5xx that a timeout hid.
	ForgetKey bool
	// StoreHangUp makes Bird store a 499 under the key, and replay it at once to each repeat.
	// Bird logs a 499 when its client leaves, and does not say whether the key keeps it.
	StoreHangUp bool

	// ReplyAfter delays the reply, counting from the creation.
	ReplyAfter time.Duration
	// ReplyGate, if not nil, also delays the reply until it is closed.
	ReplyGate <-chan struct{}
	Reply     Reply

	// Code refuses the post with this Twilio code, or Bird's nearest error.
	Code int
	// Status overrides the refusal's HTTP status.
	Status int
	// BirdCode and BirdName override the code and the name in Bird's refusal.
	BirdCode, BirdName string
	// RetryAfter is sent as Retry-After, rounded up to whole seconds.
	RetryAfter time.Duration

	// ListAfter keeps the message out of lists for this long. It can still be
	// fetched by id.
	ListAfter time.Duration
	// DeliverAfter overrides Options.DeliverAfter.
	DeliverAfter time.Duration
	// FinalStatus is where the message ends. The default is "delivered".
	FinalStatus string
	// ErrorCode is the Twilio code that goes with a failed FinalStatus.
	ErrorCode int
	// NeverSent leaves the message without a time of sending, as one that ended in the queue.
	NeverSent bool

	// DropCallbacks sends no callback for this message.
	DropCallbacks bool
	// RepeatCallbacks sends the whole sequence this many more times.
	RepeatCallbacks int
	// CallbackOrder replaces the usual sequence: "sent", then FinalStatus.
	CallbackOrder []string
	// CallbacksAtOnce sends the callbacks concurrently.
	CallbacksAtOnce bool
	// CallbacksFirst holds the reply until the callbacks have been answered.
	CallbacksFirst bool
}

// And returns f overlaid with the fields that other sets, named "f+other".
func (f Fault) And(other Fault) Fault {
	if f.Name != "" && other.Name != "" {
		other.Name = f.Name + "+" + other.Name
	}
	into, from := reflect.ValueOf(&f).Elem(), reflect.ValueOf(other)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			into.Field(i).Set(from.Field(i))
		}
	}
	return f
}

// Normal is a post with nothing wrong, for use in a script.
func Normal() Fault { return Fault{} }

// LoseReply creates the message and never answers.
func LoseReply() Fault { return Fault{Name: "lose_reply", Reply: ReplyHang} }

// Vanish creates nothing and never answers.
func Vanish() Fault { return Fault{Name: "vanish", Reply: ReplyHang, CreatesNothing: true} }

// Slow creates the message at once and answers after d.
func Slow(d time.Duration) Fault { return Fault{Name: "slow", ReplyAfter: d} }

// AcceptLate creates the message after d, whatever the client has done.
func AcceptLate(d time.Duration) Fault { return Fault{Name: "accept_late", AcceptAfter: d} }

// AcceptUnlessAborted creates the message after d if the client still waits.
func AcceptUnlessAborted(d time.Duration) Fault {
	return Fault{Name: "accept_unless_aborted", AcceptAfter: d, AbortCancels: true}
}

// Refuse answers with a Twilio error code and creates nothing.
func Refuse(code int) Fault { return Fault{Name: "refuse_" + strconv.Itoa(code), Code: code} }

// RefuseBird answers with one of Bird's own errors, by its HTTP status and its name, and creates nothing.
func RefuseBird(status int, name string) Fault {
	return Fault{Name: "refuse_" + name, Status: status, BirdName: name}
}

// Unauthorized answers 401.
func Unauthorized() Fault { return Fault{Name: "unauthorized", Code: CodeUnauthorized} }

// Throttle answers 429.
func Throttle() Fault { return ThrottleFor(0) }

// ThrottleFor answers 429 with Retry-After.
func ThrottleFor(d time.Duration) Fault {
	return Fault{Name: "throttle", Code: CodeTooManyRequests, Status: http.StatusTooManyRequests, RetryAfter: d}
}

// ServerError answers 500.
func ServerError(created bool) Fault { return spoilReply("server_error", ReplyServerError, created) }

// HiddenServerError creates the message and fails with a 5xx that the client never gets, so Bird's key holds nothing.
func HiddenServerError() Fault {
	return Fault{Name: "hidden_server_error", Reply: ReplyHang, ForgetKey: true}
}

// HungUp never answers, and leaves a 499 under Bird's key.
func HungUp(created bool) Fault {
	return spoilReply("hung_up", ReplyHang, created).And(Fault{StoreHangUp: true})
}

// Unavailable answers 503.
func Unavailable(created bool) Fault { return spoilReply("unavailable", ReplyUnavailable, created) }

// BadGateway answers 502 in HTML.
func BadGateway(created bool) Fault { return spoilReply("bad_gateway", ReplyBadGateway, created) }

// Reset resets the connection.
func Reset(created bool) Fault { return spoilReply("reset", ReplyReset, created) }

// CutReply answers with success and breaks off in the body.
func CutReply(created bool) Fault { return spoilReply("cut_reply", ReplyCut, created) }

// EmptyReply answers 200 {}.
func EmptyReply(created bool) Fault { return spoilReply("empty_reply", ReplyEmpty, created) }

// Redirect creates the message and answers 307, so a client that follows
// redirects posts twice.
func Redirect() Fault { return Fault{Name: "redirect", Reply: ReplyRedirect} }

func spoilReply(name string, reply Reply, created bool) Fault {
	if created {
		name += "_created"
	}
	return Fault{Name: name, Reply: reply, CreatesNothing: !created}
}

// ListLate keeps the message out of lists for d.
func ListLate(d time.Duration) Fault { return Fault{Name: "list_late", ListAfter: d} }

// Undelivered ends the message as undelivered with a Twilio code, such as 30003.
func Undelivered(code int) Fault {
	return Fault{Name: "undelivered", FinalStatus: "undelivered", ErrorCode: code}
}

// StaySent never reports more than "sent".
func StaySent() Fault { return Fault{Name: "stay_sent", FinalStatus: "sent"} }

// StayQueued never sends the message, which therefore has no date_sent.
func StayQueued() Fault { return Fault{Name: "stay_queued", FinalStatus: "queued"} }

// ExpireInQueue ends a Bird message as expired before it was passed on.
func ExpireInQueue() Fault {
	return Fault{Name: "expire_in_queue", FinalStatus: "expired", NeverSent: true}
}

// DropCallbacks sends no callbacks.
func DropCallbacks() Fault { return Fault{Name: "drop_callbacks", DropCallbacks: true} }

// RepeatCallbacks sends every callback twice.
func RepeatCallbacks() Fault { return Fault{Name: "repeat_callbacks", RepeatCallbacks: 1} }

// CallbackOrder sends exactly these callbacks, one after the other.
func CallbackOrder(statuses ...string) Fault {
	return Fault{Name: "callback_order", CallbackOrder: statuses}
}

// CallbacksFirst sends the callbacks ahead of the reply.
func CallbacksFirst() Fault { return Fault{Name: "callbacks_first", CallbacksFirst: true} }
