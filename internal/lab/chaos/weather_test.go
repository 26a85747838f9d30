//go:build chaos

package chaos

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

const spoilOneIn = 8

var (
	landline   = simulator.Refuse(21614)
	readFaults = []simulator.ReadFault{
		{Name: "read_500", Status: http.StatusInternalServerError},
		{Name: "read_429", Status: http.StatusTooManyRequests},
		{Name: "read_reset", Reply: simulator.ReplyReset},
		{Name: "read_cut", Reply: simulator.ReplyCut},
		{Name: "read_empty", Reply: simulator.ReplyEmpty},
		{Name: "read_slow", Delay: late},
	}
	outageFaults = []simulator.Fault{
		{Name: "outage_503", Reply: simulator.ReplyUnavailable, CreatesNothing: true},
		{Name: "outage_silence", Reply: simulator.ReplyHang, CreatesNothing: true},
	}
)

// weather chooses how the gateway misbehaves.
type weather struct {
	// protocol is the gateway that has outages. A spare meets only the other faults.
	protocol simulator.Protocol
	mix      []simulator.Fault
	spoil    func(simulator.Request) simulator.Fault

	outage             atomic.Bool
	posts, outagePosts atomic.Int64

	mu     sync.Mutex
	random *rand.Rand
}

func newWeather(seed uint64, protocol simulator.Protocol) *weather {
	unheard := simulator.LoseReply().And(simulator.DropCallbacks())
	mix := append(simulator.Mix(late),
		simulator.Refuse(simulator.CodeInvalidNumber), simulator.Refuse(simulator.CodeOptedOut), simulator.Unauthorized(),
		simulator.Undelivered(30003), simulator.StaySent(), simulator.BadGateway(false),
		unheard.And(simulator.Undelivered(30003)), unheard.And(simulator.AcceptLate(late)).And(simulator.ListLate(late)))
	if protocol == simulator.Bird {
		// Bird sends no callbacks, so these would count without doing anything.
		mix = slices.DeleteFunc(mix, func(f simulator.Fault) bool {
			return slices.Contains([]string{"drop_callbacks", "repeat_callbacks", "callbacks_first", "callback_order"}, f.Name)
		})
		// These are listed at once. A hidden 5xx whose text is also listed late is the stated limit of Bird's keys.
		mix = append(mix, simulator.HiddenServerError(), simulator.HungUp(true), simulator.HungUp(false))
	}
	return &weather{protocol: protocol, mix: mix, spoil: simulator.Spoil(seed, spoilOneIn, mix...), random: rand.New(rand.NewPCG(seed, 1<<32))}
}

func (w *weather) post(request simulator.Request) simulator.Fault {
	if w.outage.Load() && request.Protocol == w.protocol {
		return outageFaults[int(w.outagePosts.Add(1))%len(outageFaults)]
	}
	// The first spoilt posts meet each fault in turn, as chance may leave one out for minutes.
	if n := int(w.posts.Add(1)); n <= len(w.mix)*spoilOneIn {
		if n%spoilOneIn != 0 {
			return simulator.Normal()
		}
		return w.mix[n/spoilOneIn-1]
	}
	return w.spoil(request)
}

func (w *weather) read(request simulator.Request) simulator.ReadFault {
	if w.outage.Load() && request.Protocol == w.protocol {
		return simulator.ReadFault{Name: "outage_read", Status: http.StatusServiceUnavailable}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := w.random.IntN(4 * len(readFaults)); i < len(readFaults) {
		return readFaults[i]
	}
	return simulator.ReadFault{}
}

// names lists the faults that must fire.
func (w *weather) names() (names []string) {
	for _, fault := range slices.Concat(w.mix, outageFaults) {
		names = append(names, fault.Name)
	}
	for _, fault := range readFaults {
		names = append(names, fault.Name)
	}
	return names
}

// met reads from the simulator's log which notices were refused, whose key was voided, and which phones were refused as opted out.
func (w *weather) met(sim *simulator.Simulator, offers []Offer) (refused, voided, optedOut map[string]bool) {
	byName := map[string]simulator.Fault{landline.Name: landline}
	for _, fault := range slices.Concat(w.mix, outageFaults) {
		byName[fault.Name] = fault
	}
	refused, voided, optedOut = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, offer := range offers {
		for _, post := range sim.Posts(offer.To) {
			optedOut[offer.To] = optedOut[offer.To] || byName[post.Fault].Code == simulator.CodeOptedOut
			if id, keyed := gateway.NoticeID(post.Key); post.Body != offer.Text || keyed && lifecycle.OriginalID(id) != offer.ID {
				continue
			}
			switch fault := byName[post.Fault]; {
			case fault.Code == simulator.CodeInvalidNumber, fault.Code == simulator.CodeOptedOut, fault.Code == landline.Code:
				refused[offer.ID] = true
			case voidsKey(fault):
				voided[offer.ID] = true
			}
		}
	}
	return refused, voided, optedOut
}

func voidsKey(fault simulator.Fault) bool {
	return fault.StoreHangUp || slices.Contains([]simulator.Reply{
		simulator.ReplyServerError, simulator.ReplyUnavailable, simulator.ReplyBadGateway, simulator.ReplyRedirect,
	}, fault.Reply)
}
