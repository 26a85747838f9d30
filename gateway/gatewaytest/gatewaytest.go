// Package gatewaytest checks an adapter against the contract in package gateway.
// It needs a fake of the provider that can misbehave on demand, and it judges by
// what that fake received. Never run it against a live account.
package gatewaytest

import (
	"net/http"
	"testing"

	"github.com/sendonce/sendonce/gateway"
)

// Harness is an adapter joined to a fake provider whose log starts empty, lists
// a message as soon as it exists, and runs on the real clock. Every field is required, but for the last three.
type Harness struct {
	Gateway gateway.Gateway
	// FailNextPost makes the provider meet its next post with the fault.
	FailNextPost func(Fault)
	// FailReads makes the provider answer every later read with a server error.
	FailReads func()
	// Stop makes the provider refuse connections. The suite calls it only before any request.
	Stop func()
	// Posts counts the posts that have reached the provider, whatever became of them.
	Posts func() int
	// Aborted counts the posts on which the provider saw the client hang up.
	Aborted func() int
	// Texts returns the text of each message created for that number.
	Texts func(to string) []string

	// Reply logs a text from that number to the gateway's sender, and returns its message id.
	Reply func(from, text string) (messageID string)
	// ReplyWebhook returns the signed request, with the text in its body, that announces such a reply.
	ReplyWebhook func(messageID string) *http.Request
	// Charge makes the provider price a message, which it must not do before, and returns what it costs.
	Charge func(messageID string) (segments int, price, currency string)
}

// Fault is a way for a provider to mistreat one post.
type Fault string

// The faults that a Harness must provide.
const (
	// Hang creates nothing, and stays silent until the client hangs up.
	Hang Fault = "hang"
	// LoseReply creates the message, then drops the connection.
	LoseReply Fault = "lose reply"
	// Vanish creates nothing, and drops the connection.
	Vanish Fault = "vanish"
	// ServerError creates the message, then answers with a 5xx.
	ServerError Fault = "server error"
	// Throttle creates nothing, and answers that we send too fast. It does not use up the key.
	Throttle Fault = "throttle"
	// BadCredentials creates nothing, and refuses the credentials. It does not use up the key.
	BadCredentials Fault = "bad credentials"
	// BadNumber creates nothing, and refuses the recipient. Its answer should quote
	// the number, to show that the adapter does not pass it on.
	BadNumber Fault = "bad number"
)

// Run runs the suite as parallel subtests, each with a harness of its own. What it
// expects of a repeat depends on the gateway's Contract().KeyLifetime. A subtest of an optional
// ability, such as gateway.RecentLister, is skipped unless Harness.Gateway has it.
func Run(t *testing.T, newHarness func(t *testing.T) Harness) {
	t.Helper()
	for _, check := range []struct {
		name string
		run  func(*trial)
	}{
		{"states its contract", statesContract},
		{"posts once for each call", postsOnce},
		{"is safe for concurrent use", sendsConcurrently},
		{"aborts at the deadline", abortsAtDeadline},
		{"posts nothing once canceled", postsNothingOnceCanceled},
		{"sends one text when a reply is lost", survivesLostReply},
		{"repeats a vanished request only under a key", repeatsVanishedOnlyUnderKey},
		{"only looks without Repost", onlyLooksWithoutRepost},
		{"takes a server error as unknown", takesServerErrorAsUnknown},
		{"holds when throttled", holds(Throttle)},
		{"holds on bad credentials", holds(BadCredentials)},
		{"holds when unreachable", holdsWhenUnreachable},
		{"rejects a bad number", rejectsBadNumber},
		{"does not retry the unexpected", doesNotRetryUnexpected},
		{"looks a message up", looksUp},
		{"leaves a twin its message", leavesTwinItsMessage},
		{"never takes a failed read as empty", failsReads},
		{"fetches a message", fetches},
		{"reads the log", readsLog},
		{"probes without posting", probes},
		{"names whose fault a refusal is", namesWhoseFault},
		{"tells senders apart", tellsSendersApart},
		{"tells parcels apart by their links", tellsParcelsApartByLink},
		{"supplies controls", suppliesControls},
		{"identifies its workspace", identifies},
		{"reads the log by the page", readsLogByThePage},
		{"pages its log by a cursor", pagesItsLog},
		{"states what a message costs", statesCost},
		{"lists replies", listsReplies},
		{"reads signed replies", readsSignedReplies},
		{"never takes a reply for our message", neverTakesAReplyForOurs},
	} {
		t.Run(check.name, func(t *testing.T) {
			t.Parallel()
			check.run(newTrial(t, newHarness(t)))
		})
	}
}
