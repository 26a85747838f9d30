package gateway

import (
	"errors"
	"fmt"
	"time"
)

// The answers of a lookup that read the log and found no receipt, and of a forged callback.
var (
	ErrNotFound     = errors.New("the gateway's log has no such message")
	ErrInconclusive = errors.New("the lookup is inconclusive")
	ErrBadSignature = errors.New("the callback's signature is wrong")
)

// Class says what a failed request proves. Errors are classified once, by the adapter.
type Class string

// The classes of error.
const (
	// Unknown proves nothing: the message may exist.
	Unknown Class = "unknown"
	// Held proves that this request sent nothing, for a cause that is not the recipient's:
	// no connection, throttling, a full queue, or a fault of our account or sender.
	Held Class = "held"
	// Rejected proves that this request sent nothing, and that a repeat would not either.
	Rejected Class = "rejected"
	// Unexpected is the class of anything that is not an *Error: a bug. The message may exist.
	Unexpected Class = "unexpected"
)

// Fault says whose doing a refusal or a failed delivery is. It is empty where the provider does not say.
//
// A Receipt may have FaultRate, FaultValidity or FaultSender only if the message never reached
// a carrier, because it may then be sent again. FaultSender there stands for the whole account.
type Fault string

// The faults.
const (
	FaultRecipient Fault = "recipient" // The number, the phone or this text.
	FaultCarrier   Fault = "carrier"   // The carrier filtered it, or could not carry it.
	FaultGateway   Fault = "gateway"   // The provider failed or gave up, perhaps after it passed the message on.
	FaultRate      Fault = "rate"      // We post faster than the provider allows, or have filled its queue.
	FaultValidity  Fault = "validity"  // It waited in the provider's queue and was dropped there, as when Message.ValidFor runs out.
	FaultSender    Fault = "sender"    // Our account or our sender.
)

// Error is a classified failure.
type Error struct {
	Class Class
	// Detail says what happened in plain words, with the provider's code.
	// It is stored and logged, so it holds no phone number, text or secret.
	Detail string
	// OptedOut marks a rejection because the recipient replied STOP.
	OptedOut bool
	// KeyVoid marks an Unknown answer that the idempotency key does not cover,
	// after which the message must never be posted again.
	KeyVoid bool
	// OneMessage marks a hold that other messages need not meet, such as a sender that one
	// country refuses, or a stored refusal that the provider replays. It does not count toward the breaker.
	OneMessage bool
	// RetryAfter is how long the provider asked us to wait, if it did.
	RetryAfter time.Duration
	// Code is the provider's name and its code for the failure, such as "twilio:21211", if it gave one.
	Code  string
	Fault Fault
}

func (e *Error) Error() string { return e.Detail }

// Classify returns the *Error inside err, or else one of class Unexpected.
// It returns nil for nil.
func Classify(err error) *Error {
	if err == nil {
		return nil
	}
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified
	}
	return &Error{Class: Unexpected, Detail: "an unexpected error; see the log", KeyVoid: true}
}

// ShouldRetry is the usual predicate: retry what is Unknown or Held.
func ShouldRetry(err error) bool {
	failure := Classify(err)
	return failure != nil && (failure.Class == Unknown || failure.Class == Held)
}

// ErrOtherAccount is the ErrBadSignature of a callback that names another account, and so says nothing about our credentials.
var ErrOtherAccount = fmt.Errorf("%w: it names another account", ErrBadSignature)
