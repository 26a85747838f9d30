package mailbox

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-smtp"
)

// Step is a reply in the exchange.
type Step string

// The steps, in order. AtGreeting and AtData work only on a connection that is not encrypted.
const (
	AtGreeting  Step = "greeting"
	AtHello     Step = "hello"
	AtAuth      Step = "auth"
	AtSender    Step = "sender"
	AtRecipient Step = "recipient"
	AtData      Step = "data"
	// AtDot is the reply to the final dot. Unless the fault refuses or drops the mail, it is kept first.
	AtDot Step = "dot"
)

// Forever is a stall that lasts until the mailbox closes.
const Forever = 24 * time.Hour

// Fault spoils one step. It stalls first, and then hangs up, refuses, or goes on as usual.
type Fault struct {
	At Step
	// Address narrows the fault to one recipient or, at AtSender, to one sender.
	Address string
	// Times is how often the fault strikes. Zero is until Heal.
	Times int

	Stall  time.Duration
	HangUp bool
	// Code refuses with a reply from 400 to 599. Text may start with an enhanced code, as in "5.1.1 No such user".
	Code int
	Text string
	// Drop loses the mail at AtDot, although the client is not told so.
	Drop bool
}

// LoseReply keeps the mail to that address, or to any if it is empty, and hangs up before the last reply.
func LoseReply(address string) Fault { return Fault{At: AtDot, Address: address, HangUp: true} }

// Addresses that misbehave without being told to.
const (
	NoSuchUser = "no-such-user@mailbox.example" // Refused with 550.
	LostReply  = "lost-reply@mailbox.example"   // Kept, and the last reply is lost.
	Busy       = "busy@mailbox.example"         // Put off with 451, every time.
)

var magicFaults = []*Fault{
	{At: AtRecipient, Address: NoSuchUser, Code: 550, Text: "5.1.1 <" + NoSuchUser + ">: no such user"},
	{At: AtDot, Address: LostReply, HangUp: true},
	{At: AtRecipient, Address: Busy, Code: 451, Text: "4.3.0 Try again later"},
}

// Inject adds faults. Where several fit a step, the oldest strikes.
func (m *Mailbox) Inject(faults ...Fault) {
	m.change(func() {
		for _, fault := range faults {
			m.faults = append(m.faults, &fault)
		}
	})
}

// SetDown has the mailbox hang up on each new client, or stop doing so. It keeps its port meanwhile.
func (m *Mailbox) SetDown(down bool) { m.change(func() { m.down = down }) }

// Heal removes every fault, and brings the mailbox up.
func (m *Mailbox) Heal() { m.change(func() { m.faults, m.down = nil, false }) }

// Faulted counts the faults that have struck.
func (m *Mailbox) Faulted() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.faulted
}

// take returns the fault that strikes at that step, or the zero Fault.
func (m *Mailbox) take(step Step, address string) (taken Fault) {
	m.change(func() {
		faults := slices.Concat(m.faults, magicFaults)
		i := slices.IndexFunc(faults, func(f *Fault) bool {
			return f.At == step && (f.Address == "" || strings.EqualFold(f.Address, address))
		})
		if i < 0 {
			return
		}
		taken = *faults[i]
		m.faulted++
		if taken.Times == 1 {
			m.faults = slices.Delete(m.faults, i, i+1)
		} else if taken.Times > 1 {
			faults[i].Times--
		}
	})
	return taken
}

// strike plays a fault on a connection, and returns the refusal to reply with, if any.
func (m *Mailbox) strike(fault Fault, on *conn) error {
	select {
	case <-time.After(fault.Stall):
	case <-m.closed:
	}
	if fault.HangUp {
		_ = on.Close() // The client may have left first.
		return &smtp.SMTPError{Code: 421, Message: "Hanging up"}
	}
	if fault.Code == 0 {
		return nil
	}
	return &smtp.SMTPError{Code: fault.Code, EnhancedCode: smtp.NoEnhancedCode, Message: cmp.Or(fault.Text, "Refused")}
}
