// Package simulator is a stateful stand-in for Twilio and Bird, served over
// HTTP. It records what each phone received and misbehaves on request, in the
// ways real gateways do. It shares no code with the adapters, so a mistake in
// one cannot hide the same mistake in the other.
//
// Twilio's routes are under /2010-04-01/ and Bird's under /v1/.
// GET /simulator/phones, with an optional ?to=, shows what phones received and sent, and / shows
// the same as a page. POST /simulator/replies makes a phone reply.
// MagicNumbers lists the numbers that misbehave without being told to.
package simulator

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/wake"
)

// The credentials and senders that a Simulator accepts by default. They are
// well formed and belong to no account.
const (
	AccountSID          = "AC" + "00000000000000000000000000000001"
	AuthToken           = "00000000000000000000000000000002"
	APIKey              = "SK" + "00000000000000000000000000000003"
	APISecret           = "00000000000000000000000000000004"
	MessagingServiceSID = "MG" + "00000000000000000000000000000005"
	From                = "+15005550006"
	BirdKey             = "bk_us1_simulator0000000000000000000006"
	BirdFrom            = "+15005550006"
	// OtherFrom is a sender of the same account that is not ours, for Inject.
	OtherFrom = "+15005550016"
	// BirdSecondKey opens the same workspace as BirdKey.
	BirdSecondKey = "bk_us1_simulator0000000000000000000007"
)

// Options configures a Simulator. The zero value works.
type Options struct {
	// Each credential defaults to the constant of the same name.
	AccountSID, AuthToken, APIKey, APISecret, BirdKey, BirdSecondKey string

	// Latency delays every reply.
	Latency time.Duration
	// DeliverAfter is how long a message takes to reach its final status.
	// The default is 20 ms.
	DeliverAfter time.Duration
	// KeyLifetime is how long Bird remembers an idempotency key. The default
	// is three hours.
	KeyLifetime time.Duration
	// StoreThrottles makes Bird store and replay a 429 like any other 4xx.
	// Bird does not say whether it does.
	StoreThrottles bool
	// Price is what one segment costs, as a decimal, in Currency. The defaults are SegmentPrice and Currency.
	Price, Currency string
	// PriceDelay is how long after it has left the queue a message is priced. The answer to a post never has a price.
	PriceDelay time.Duration
	// Mailbox, if set, is shown at /mailbox, and as JSON at /simulator/mailbox. The caller closes it.
	Mailbox *mailbox.Mailbox
	// MaxPageSize caps list pages, so that a few messages exercise paging.
	MaxPageSize int
	// OnMessage is called for each message a post creates, before the reply.
	// It may block and may call the Simulator.
	OnMessage func(Message)
}

// Account returns the credentials of the nth of several distinct accounts, counted from 1, each for
// a Simulator of its own. The first has the default ones.
func Account(n int) Options {
	digits := func(last int) string { return fmt.Sprintf("%032d", 10*(n-1)+last) }
	birdKey := func(last int) string { return fmt.Sprintf("bk_us1_simulator%022d", 10*(n-1)+last) }
	return Options{
		AccountSID: "AC" + digits(1), AuthToken: digits(2), APIKey: "SK" + digits(3), APISecret: digits(4),
		BirdKey: birdKey(6), BirdSecondKey: birdKey(7),
	}
}

// Sender returns a number of the nth account's own. The first account's is From. A Simulator takes any sender, and logs it.
func Sender(n int) string { return fmt.Sprintf("+1500555%02d06", n-1) }

// Simulator is an http.Handler that speaks both protocols over one message
// log. Its methods are safe for concurrent use.
type Simulator struct {
	opts         Options
	mux          *http.ServeMux
	client       *http.Client
	segmentPrice decimal.Decimal

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	changed   wake.Signal
	timers    map[*time.Timer]struct{}
	log       []*record
	byID      map[string]*record
	byPhone   map[string][]*record // by handset
	replies   map[string][]*record // by handset
	blocks    map[block]bool
	byTag     map[Tag][]*record
	posts     map[string][]*Request
	keys      map[string]*keyEntry
	scripts   map[string][]Fault
	counts    map[string]int
	reads     int
	postCount int
	faults    func(Request) Fault
	readHook  func(Request) ReadFault
	revoked   map[string]bool // Bird's API keys
	switches  switches
	weather   weather
	outbox    callbackQueue
	// lastCallbackURL is the latest StatusCallback that a post named.
	lastCallbackURL string
}

// New returns a Simulator with an empty log. Close it when done.
func New(opts Options) *Simulator {
	opts.AccountSID = cmp.Or(opts.AccountSID, AccountSID)
	opts.AuthToken = cmp.Or(opts.AuthToken, AuthToken)
	opts.APIKey = cmp.Or(opts.APIKey, APIKey)
	opts.APISecret = cmp.Or(opts.APISecret, APISecret)
	opts.BirdKey = cmp.Or(opts.BirdKey, BirdKey)
	opts.BirdSecondKey = cmp.Or(opts.BirdSecondKey, BirdSecondKey)
	opts.DeliverAfter = cmp.Or(opts.DeliverAfter, 20*time.Millisecond)
	opts.KeyLifetime = cmp.Or(opts.KeyLifetime, 3*time.Hour)
	opts.Currency = cmp.Or(opts.Currency, Currency)

	s := &Simulator{
		opts:    opts,
		mux:     http.NewServeMux(),
		client:  newCallbackClient(),
		timers:  map[*time.Timer]struct{}{},
		byID:    map[string]*record{},
		byPhone: map[string][]*record{},
		replies: map[string][]*record{},
		blocks:  map[block]bool{},
		byTag:   map[Tag][]*record{},
		posts:   map[string][]*Request{},
		keys:    map[string]*keyEntry{},
		scripts: map[string][]Fault{},
		counts:  map[string]int{},
		revoked: map[string]bool{},
		outbox:  callbackQueue{finished: map[string]int{}},
	}
	s.segmentPrice = decimal.RequireFromString(cmp.Or(opts.Price, SegmentPrice))
	s.life, s.end = context.WithCancel(context.Background())

	s.mux.HandleFunc("POST /2010-04-01/Accounts/{account}/Messages.json", s.twilioCreate)
	s.mux.HandleFunc("GET /2010-04-01/Accounts/{account}/Messages.json", s.twilioList)
	s.mux.HandleFunc("GET /2010-04-01/Accounts/{account}/Messages/{file}", s.twilioFetch)
	s.mux.HandleFunc("DELETE /2010-04-01/Accounts/{account}/Messages/{file}", s.twilioDelete)
	s.mux.HandleFunc("/2010-04-01/", func(w http.ResponseWriter, _ *http.Request) {
		refusal(Twilio, CodeNotFound, 0).write(w)
	})
	s.mux.HandleFunc("POST /v1/sms/messages", s.birdCreate)
	s.mux.HandleFunc("GET /v1/sms/messages", s.birdList)
	s.mux.HandleFunc("GET /v1/sms/messages/{id}", s.birdFetch)
	s.mux.HandleFunc("GET /v1/workspace", s.birdWorkspace)
	s.mux.HandleFunc("GET /simulator/phones", s.servePhones)
	s.mux.HandleFunc("GET /{$}", s.servePhonesPage)
	s.mux.Handle("POST /simulator/replies", http.NewCrossOriginProtection().Handler(http.HandlerFunc(s.serveReply)))
	if opts.Mailbox != nil {
		s.mux.Handle("GET /simulator/mailbox", opts.Mailbox)
		s.mux.HandleFunc("GET /mailbox", s.serveMailboxPage)
	}
	return s
}

// ServeHTTP implements http.Handler. After Close, the gateways drop connections.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mux.ServeHTTP(w, r)
}

// Close ends every held request, timer and callback. Call it before shutting
// the HTTP server down, which would otherwise wait for held requests. The
// observers keep working afterwards.
func (s *Simulator) Close() {
	s.mu.Lock()
	s.end()
	for timer := range s.timers {
		timer.Stop()
	}
	clear(s.timers)
	s.mu.Unlock()

	s.running.Wait()
	s.client.CloseIdleConnections()
}
