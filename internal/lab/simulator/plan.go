package simulator

import (
	"math/rand/v2"
	"sync"
	"time"
)

// Numbers that misbehave unless a script says otherwise. The first five are
// Twilio's own test numbers; the rest are the simulator's.
const (
	PhoneInvalid     = "+15005550001"
	PhoneUnroutable  = "+15005550002"
	PhoneNoRegion    = "+15005550003"
	PhoneOptedOut    = "+15005550004"
	PhoneLandline    = "+15005550009"
	PhoneLostReply   = "+15005550011"
	PhoneVanishes    = "+15005550012"
	PhoneSlow        = "+15005550013"
	PhoneUndelivered = "+15005550014"
	PhoneHiddenError = "+15005550015"
	PhoneHungUp      = "+15005550017"
)

// MagicNumber is a phone whose posts always meet the same fault.
type MagicNumber struct {
	Phone, Description string
	Fault              Fault
}

// MagicNumbers lets a person provoke faults with no code.
var MagicNumbers = []MagicNumber{
	{PhoneInvalid, "refused as an invalid number", Refuse(CodeInvalidNumber)},
	{PhoneUnroutable, "refused as unroutable", Refuse(21612)},
	{PhoneNoRegion, "refused as a region the account may not text", Refuse(21408)},
	{PhoneOptedOut, "refused as opted out", Refuse(CodeOptedOut)},
	{PhoneLandline, "refused as not a mobile number", Refuse(21614)},
	{PhoneLostReply, "sent, but the reply is lost", LoseReply()},
	{PhoneVanishes, "the request vanishes", Vanish()},
	{PhoneSlow, "sent, with a reply after 3 s", Slow(3 * time.Second)},
	{PhoneUndelivered, "accepted, then undelivered", Undelivered(30003)},
	{PhoneHiddenError, "sent, but a timeout hides a 5xx, so Bird's key holds nothing", HiddenServerError()},
	{PhoneHungUp, "not sent and not answered, and Bird replays a 499 to each repeat", HungUp(false)},
}

// Script queues faults for the phone's next posts, one each. Every well-formed,
// authenticated post takes one, including a repeat of a Bird key.
func (s *Simulator) Script(phone string, faults ...Fault) {
	s.update(func() { s.scripts[phone] = append(s.scripts[phone], faults...) })
}

// SetFaults chooses the fault for each post that has no script and no magic
// number; nil restores calm. choose is called concurrently with no lock held,
// so it may block and may call the Simulator.
func (s *Simulator) SetFaults(choose func(Request) Fault) {
	s.update(func() { s.faults = choose })
}

// Always gives every post the same fault. Pass it to SetFaults for an outage.
func Always(fault Fault) func(Request) Fault {
	return func(Request) Fault { return fault }
}

// Spoil gives about one post in oneIn a fault from mix, or from
// Mix(3*time.Second) if there is none. Pass it to SetFaults. The same seed gives
// the same sequence of faults.
func Spoil(seed uint64, oneIn int, mix ...Fault) func(Request) Fault {
	if len(mix) == 0 {
		mix = Mix(3 * time.Second)
	}
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // A run must be repeatable.
	return func(Request) Fault {
		mu.Lock()
		defer mu.Unlock()
		if oneIn < 1 || random.IntN(oneIn) != 0 {
			return Fault{}
		}
		return mix[random.IntN(len(mix))]
	}
}

// Spoil is short for SetFaults(Spoil(seed, oneIn, mix...)).
func (s *Simulator) Spoil(seed uint64, oneIn int, mix ...Fault) {
	s.SetFaults(Spoil(seed, oneIn, mix...))
}

// Mix returns the recoverable and the vanishing faults, each with its own
// name. Choose late above the client's timeout and below its settle time.
func Mix(late time.Duration) []Fault {
	return []Fault{
		LoseReply(), LoseReply().And(DropCallbacks()), LoseReply().And(DropCallbacks()).And(ListLate(late)),
		Slow(late), AcceptLate(late), AcceptUnlessAborted(late), Vanish(), Throttle(),
		Reset(true), Reset(false), CutReply(true), EmptyReply(true), Redirect(),
		ServerError(true), ServerError(false), Unavailable(true), BadGateway(true),
		DropCallbacks(), RepeatCallbacks(), CallbacksFirst(), CallbackOrder("delivered", "sent", "queued"),
	}
}

func (s *Simulator) chooseFault(post Request) Fault {
	s.mu.Lock()
	choose, script := s.faults, s.scripts[post.To]
	if len(script) > 0 {
		s.scripts[post.To] = script[1:]
	}
	s.mu.Unlock()

	if len(script) > 0 {
		return script[0]
	}
	for _, magic := range MagicNumbers {
		if magic.Phone == post.To {
			return magic.Fault
		}
	}
	if fault, met := s.weatherFault(post); met {
		return fault
	}
	if choose != nil {
		return choose(post)
	}
	return Fault{}
}
