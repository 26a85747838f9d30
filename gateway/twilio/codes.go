package twilio

import (
	"fmt"

	"github.com/sendonce/sendonce/gateway"
)

// Twilio explains each code at https://www.twilio.com/docs/api/errors. The words
// here are ours, because Twilio's quote phone numbers.

const (
	codeNotFound = 20404
	codeOptedOut = 21610
	// codeBlocked is an opt-out on RCS.
	codeBlocked = 63014
)

func optsOut(code int) bool { return code == codeOptedOut || code == codeBlocked }

// cause is what a code means.
type cause struct {
	fault gateway.Fault
	// someRecipients marks a fault, not the recipient's own, that other countries or recipients need not meet.
	someRecipients bool
	words          string
}

func byRecipient(words string) cause { return cause{fault: gateway.FaultRecipient, words: words} }
func byCarrier(words string) cause   { return cause{fault: gateway.FaultCarrier, words: words} }
func byTwilio(words string) cause    { return cause{fault: gateway.FaultGateway, words: words} }
func byRate(words string) cause      { return cause{fault: gateway.FaultRate, words: words} }
func bySender(words string) cause    { return cause{fault: gateway.FaultSender, words: words} }

func bySenderForSome(words string) cause {
	return cause{fault: gateway.FaultSender, someRecipients: true, words: words}
}

func byTwilioForSome(words string) cause {
	return cause{fault: gateway.FaultGateway, someRecipients: true, words: words}
}

const notRescheduled = "Twilio put it off for quiet hours, and then could not reschedule it"

// refusalCodes say why Twilio would not send a message. They come in the answer to a post,
// or later in a receipt, as when a messaging service picks the sender.
var refusalCodes = map[int]cause{
	20429: byRate("too many requests"),
	21611: byRate("the sender's queue is full"),
	30001: byRate("Twilio dropped it, because the sender's queue overflowed"),

	21730: byTwilio("Twilio is under maintenance"),

	30047: byTwilioForSome(notRescheduled),
	30610: byTwilioForSome("Twilio's Compliance Toolkit blocked it, because the recipient has quiet hours"),
	30615: byTwilioForSome("local rules forbid it at this time of day"),

	10001:        bySender("the account is not active"),
	10002:        bySender("a trial account may not do this"),
	20003:        bySender("the credentials were refused"),
	20005:        bySender("the account is not active"),
	20006:        bySender("the credentials lack a permission"),
	20008:        bySender("test credentials may not do this"),
	20010:        bySender("this action is disabled for the account"),
	20011:        bySender("Twilio does not accept the connection's TLS version"),
	codeNotFound: bySender("the account or resource was not found"),
	21210:        bySender("the From number is not verified"),
	21212:        bySender("the From number is not valid"),
	21264:        bySender("the From number is not verified"),
	21267:        bySender("a trial account may not send from a name"),
	21601:        bySender("the From number is not one of the account's SMS numbers"),
	21603:        bySender("no sender is set"),
	21607:        bySender("a trial account must send from its trial number"),
	21609:        bySender("the status callback URL is not valid"),
	21616:        bySender("the From number matches several of the account's numbers"),
	21660:        bySender("the From number belongs to another account"),
	21661:        bySender("the From number cannot send texts"),
	21663:        bySender("the From number's routing is not set up correctly"),
	21668:        bySender("this type of From number cannot send in the Ireland region"),
	21701:        bySender("the messaging service does not exist"),
	21702:        bySender("the messaging service cannot send now"),
	21704:        bySender("the messaging service has no senders"),
	21705:        bySender("the messaging service SID is not valid"),
	21709:        bySender("the messaging service may not send from that name"),
	21711:        bySender("the From number is not in the messaging service"),
	21712:        bySender("the From number belongs to another messaging service"),
	21910:        bySender("the sender is for another channel than SMS"),
	30002:        bySender("the Twilio account is suspended"),
	30032:        bySender("the toll-free sender is not verified"),
	30033:        bySender("the sender's US A2P 10DLC campaign is suspended"),
	30034:        bySender("the sender is not registered for US A2P 10DLC"),
	30037:        bySender("outbound messages are disabled for the account"),
	63038:        bySender("the account has reached its daily limit"), // It comes as a 429, but to slow down does not help.
	90010:        bySender("the account is not active"),
	572006:       bySender("a trial account may send only Twilio's templates"),

	21401:  bySenderForSome("the sender is not valid, or not in the recipient's country"),
	21606:  bySenderForSome("the From number cannot send texts, or not to the recipient's country"),
	21624:  bySenderForSome("the validity period was refused"),
	21657:  bySenderForSome("the sender's name is not supported in the recipient's country"),
	21659:  bySenderForSome("the From number is not a Twilio number, or is another country's short code"),
	21662:  bySenderForSome("the sender cannot text this recipient from the Ireland region"),
	21703:  bySenderForSome("no sender in the messaging service can reach this recipient"),
	90007:  bySenderForSome("the validity period was refused"),
	572002: bySenderForSome("the From number is not the trial number that Twilio assigned to this recipient"),

	// 21408, 21608 and 21612 look like faults of our settings. They count as the recipient's, as a shop meets them with numbers that it never meant to text.
	21211:        byRecipient("the recipient's number is not valid"),
	21265:        byRecipient("the recipient's number is a short code"),
	21266:        byRecipient("the recipient's number is the sender's own"),
	21268:        byRecipient("the recipient's number is a premium-rate or information service"),
	21408:        byRecipient("the account may not text the recipient's region"),
	21602:        byRecipient("the text is empty"),
	21604:        byRecipient("the recipient's number is missing"),
	21608:        byRecipient("the account is a trial, or has no approved compliance profile, and may text only verified numbers"),
	codeOptedOut: byRecipient("the recipient replied STOP"),
	21612:        byRecipient("the sender cannot reach this recipient"),
	21614:        byRecipient("the recipient's number is not a mobile number"),
	21617:        byRecipient("the text is too long"),
	21618:        byRecipient("every carrier filters this text"),
	30044:        byRecipient("the text is too long for a trial account"),
	codeBlocked:  byRecipient("the recipient blocked the sender, or withdrew consent"),
	572005:       byRecipient("a trial account may text only numbers whose verification is complete"),
}

// deliveryCodes say why a message that Twilio took did not arrive. A limit or a registration that
// the carrier enforces counts as the carrier's fault, because the message had left Twilio.
var deliveryCodes = map[int]cause{
	30036: {fault: gateway.FaultValidity, words: "Twilio dropped it, because its validity period ran out in Twilio's queue"},
	30047: {fault: gateway.FaultValidity, words: notRescheduled}, // It never left, and Twilio advises a retry.

	30003: byRecipient("the phone is off or out of reach"),
	30004: byRecipient("it was blocked on the way to this number"),
	30005: byRecipient("the number is unknown or out of service"),
	30006: byRecipient("the number is a landline, or its carrier is unreachable"),

	30007: byCarrier("it was filtered as unwanted"),
	30008: byCarrier("the carrier gave no reason"),
	30017: byCarrier("the carrier's network is congested"),
	30018: byCarrier("the carrier requires the sender's name to be registered"),
	30019: byCarrier("the text is too long for the carrier"),
	30022: byCarrier("the sender exceeded its US A2P 10DLC rate"),
	30023: byCarrier("the sender reached its US A2P 10DLC daily limit"),
	30024: byCarrier("the sender is not yet set up with the carrier"),
	30035: byCarrier("the sender is still being registered"),

	30410: byTwilio("Twilio's provider timed out, and may have sent it"),
	30450: byTwilio("Twilio blocked it as suspected fraud"),
}

// isCode admits Twilio's five or six digits, and nothing as long as a phone number.
func isCode(code int) bool { return 10_000 <= code && code <= 999_999 }

// codeName is the code as the ledger stores it, or empty if it is none.
func codeName(code int) string {
	if !isCode(code) {
		return ""
	}
	return fmt.Sprintf("twilio:%d", code)
}

func withCode(words string, code int) string {
	if !isCode(code) {
		return words
	}
	return fmt.Sprintf("%s (Twilio %d)", words, code)
}
