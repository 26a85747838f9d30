package demo

import (
	"fmt"
	"slices"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// scene is one notice, and what its first post meets.
type scene struct {
	id, phone, story string
	fault            simulator.Fault
	// text is what the phone must get. With data it is not offered, and the template must come to it.
	text, data, locale string
	email              string
	// reply is what the customer writes back once the text has come.
	reply string
	// afterStop keeps the notice back until the ledger has heard its phone's STOP.
	afterStop bool
	// Scenes with one parcel tell one story. With withdrawn, its withdrawal is offered in the same commit.
	parcel    string
	withdrawn bool
	// A scene with a fulfillment is not offered: Shopify's webhooks make it, and its update comes before its creation.
	fulfillment uint64
	// copies is how many more ids the shop offers it under.
	copies int
	// stoppedAs is the reason for which the notice must never be posted.
	stoppedAs notice.Reason
}

// failover is played on Twilio, which has Bird as its spare route. Its fault meets every post to Twilio.
var failover = scene{
	id: "failover", phone: "+12025550106", text: shipped(1106), story: "Twilio refuses, so Bird sends",
	fault: simulator.Refuse(codeSenderUnusable),
}

const (
	codeSenderUnusable = 21606
	codeNotMobile      = 21614

	trackingNumber = "1Z999"
)

// Callbacks are dropped too, or they would end these doubts before there was anything to show.
var faultScenes = []scene{
	{id: "healthy", phone: "+12025550101", text: shipped(1101), story: "nothing goes wrong"},
	{
		id: "lost-reply", phone: "+12025550102", text: shipped(1102), story: "sent, but the reply is lost",
		fault: simulator.LoseReply().And(simulator.DropCallbacks()),
	},
	{
		id: "slow-gateway", phone: "+12025550103", text: shipped(1103), story: "sent after we stopped waiting",
		fault: simulator.AcceptLate(slowGateway).And(simulator.DropCallbacks()),
	},
	{
		id: "vanished", phone: "+12025550104", text: shipped(1104), story: "the request never arrives",
		fault: simulator.Vanish(),
	},
	{
		id: "bad-number", phone: "+12025550105", text: shipped(1105), story: "the gateway refuses the number",
		fault: simulator.Refuse(simulator.CodeInvalidNumber),
	},
}

// No gateway obeys "Stop please", so it is sendonce that keeps the next text back.
var customerScenes = []scene{
	{
		id: "template", phone: "+12025550107", story: "worded in French, and answered", reply: "Merci ! Laissez-le chez le voisin.",
		data: `{"order": 1107, "first_name": "Zoé"}`, locale: "fr-CA", text: "Bonjour Zoé, votre commande 1107 est en route.",
	},
	{id: "stop", phone: "+12025550108", text: shipped(1108), story: `answered with "Stop please"`, reply: "Stop please"},
	{id: "after-stop", phone: "+12025550108", text: shipped(1110), story: "that customer's next parcel", afterStop: true, stoppedAs: notice.OptedOut},
	{
		id: "landline", phone: "+12025550109", story: "no mobile, so it goes by email", fault: simulator.Refuse(codeNotMobile),
		email: "customer@example.com", data: `{"order": 1109}`, text: shipped(1109),
	},
	{id: "overtaken", phone: "+12025550131", text: shipped(1111), story: "later news of its parcel came", parcel: "1111", stoppedAs: notice.Replaced},
	{id: "later-news", phone: "+12025550131", text: "Your order 1111 has arrived.", story: "that later news", parcel: "1111"},
	{id: "withdrawn", phone: "+12025550132", text: shipped(1112), story: "the shipment was canceled", parcel: "1112", withdrawn: true, stoppedAs: notice.Canceled},
	{id: "flood", phone: "+12025550133", text: shipped(1113), story: "a bug offers it under 5 ids", copies: 4},
	{id: "shopify-1114", phone: "+12025550134", text: shipped(1114) + " Track " + trackingNumber, story: "Shopify's webhooks, reversed", fulfillment: 1114},
}

func shipped(order int) string { return fmt.Sprintf("Your order %d has shipped.", order) }

func scenesOn(protocol simulator.Protocol) []scene {
	if protocol == simulator.Twilio {
		return slices.Concat(faultScenes, []scene{failover}, customerScenes)
	}
	return slices.Concat(faultScenes, customerScenes)
}

// ids names each notice that the scene offers with its text.
func (s scene) ids() []string {
	ids := []string{s.id}
	for n := range s.copies {
		ids = append(ids, fmt.Sprint(s.id, "-", n+2))
	}
	return ids
}

func (s scene) notice() notice.Notice {
	n := notice.Notice{ID: s.id, To: s.phone, Email: s.email, Parcel: s.parcel}
	if s.data != "" {
		n.Template, n.Data, n.Locale = "shipped", notice.Data(s.data), s.locale
	} else {
		n.Text = s.text
	}
	return n
}
