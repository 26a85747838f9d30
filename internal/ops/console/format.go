package console

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/notice"
)

var formats = template.FuncMap{
	"ago":         func(t time.Time) string { return ago(time.Since(t)) },
	"clock":       func(t time.Time) string { return t.UTC().Format(clockTime) },
	"badgeOf":     func(state notice.State, reason notice.Reason) badge { return badge{state, reason} },
	"capital":     capital,
	"date":        date,
	"field":       field,
	"aboutOutbox": aboutOutbox,
	"selected":    selected,
	"sentAt":      explain.SentAt,
	"standing":    standing,
	"why":         why,
	"label":       label,
	"meaning":     func(state notice.State) string { return meanings[state] },
	"number":      number,
	"numberURL":   numberURL,
	"optOutURL":   optOutURL,
	"plain":       plainWords.Replace,
	"occurred":    occurred,
	"lasted":      func(since time.Time) string { return lasted(time.Since(since)) },
	"linkWords":   linkWords,
	"price":       explain.Price,
	"odd":         func(n int) bool { return n%2 == 1 },
	"phone":       phone,
	"plural":      plural,
	"reason":      func(reason notice.Reason) string { return reasons[reason] },
	"sentence":    sentence,
	"split":       strings.Split,
	"states":      notice.States,
}

// badge is what the template "state" shows.
type badge struct {
	State  notice.State
	Reason notice.Reason
}

const clockTime = "2 Jan 2006, 15:04:05"

// plainWords replaces the jargon in a history line or a detail as it is shown.
// The stored words cannot change, as the API and the commands return them.
var plainWords = strings.NewReplacer(
	": posting.", ": sending.", "be posted", "be tried", "was posted", "was tried", "earlier post", "earlier try", "forgotten a post", "forgotten a try", "its post ", "our request ",
)

func occurred(at string) time.Time {
	t, _ := notice.Time(at).Instant() // The doors have checked it.
	return t
}

var meanings = map[notice.State]string{
	notice.Pending:     "Not gone out yet",
	notice.Sending:     "Being tried now",
	notice.Unconfirmed: "May have gone out",
	notice.Accepted:    "Handed over, with no report",
	notice.Delivered:   "The carrier confirmed it",
	notice.Undelivered: "Sent, but did not arrive",
	notice.NotSent:     "No message exists",
}

var reasons = map[notice.Reason]string{
	notice.Rejected:         "refused",
	notice.OptedOut:         "opted out",
	notice.Blocked:          "not on the allow-list",
	notice.Expired:          "expired",
	notice.Canceled:         "canceled",
	notice.Absent:           "absent",
	notice.Withdrawal:       "a withdrawal",
	notice.ToldElsewhere:    "told by the earlier system",
	notice.Replaced:         "replaced",
	notice.TooMany:          "too many",
	notice.WaitDailyLimit:   "daily limit",
	notice.WaitSendAfter:    "scheduled",
	notice.WaitQuietHours:   "quiet hours",
	notice.WaitTwin:         "behind an identical text",
	notice.WaitHeld:         "held",
	notice.WaitPaused:       "paused",
	notice.WaitCatchingUp:   "catching up",
	notice.WaitMoved:        "the ledger has moved",
	notice.WaitRate:         "waiting its turn",
	notice.WaitUnconfigured: "unconfigured",
}

// untoldCauses words an overview's group where its state and reason would not speak for themselves.
var untoldCauses = map[notice.Reason]string{
	notice.Rejected:         "The gateway or the mail server refused it",
	notice.OptedOut:         "The number is opted out",
	notice.Blocked:          "An allow-list forbids the number or address",
	notice.Expired:          "It went out of date first",
	notice.Canceled:         "Someone canceled it",
	notice.Absent:           "The request never became a message",
	notice.Withdrawal:       "It withdraws a parcel, and says nothing",
	notice.ToldElsewhere:    "The earlier system told the customer",
	notice.Replaced:         "A later notice about its parcel takes its place",
	notice.TooMany:          "The customer has had too many messages in a day",
	notice.WaitDailyLimit:   "The brand has reached its daily limit",
	notice.WaitSendAfter:    "Scheduled for later",
	notice.WaitQuietHours:   "Waiting for quiet hours to end",
	notice.WaitTwin:         "Waiting while an identical text is in doubt",
	notice.WaitHeld:         "The gateway or the mail server is not taking them",
	notice.WaitPaused:       "Sending is paused",
	notice.WaitCatchingUp:   "Waiting while the gateway’s log is read for forgotten texts",
	notice.WaitMoved:        "Waiting for someone to say whether this ledger is the real one",
	notice.WaitRate:         "Waiting their turn under the rate",
	notice.WaitUnconfigured: "The settings lack something, such as a route or a template",
}

func why(state notice.State, reason notice.Reason) string {
	if reason == "" || state.InDoubt() {
		return meanings[state]
	}
	return untoldCauses[reason]
}

func standing(state notice.State, reason notice.Reason) string {
	if reason == "" {
		return label(state)
	}
	return label(state) + " (" + reasons[reason] + ")"
}

func date(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 MST") }

func field(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(fieldTime)
}

func label(state notice.State) string { return capital(strings.ReplaceAll(string(state), "_", " ")) }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes a clause, such as a notice's detail, stand alone.
func sentence(clause string) string { return capital(strings.TrimSuffix(clause, ".")) + "." }

func number(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func phone(e164 string) string {
	parsed, err := phonenumbers.Parse(e164, "")
	if err != nil {
		return e164
	}
	return phonenumbers.Format(parsed, phonenumbers.INTERNATIONAL)
}

func ago(age time.Duration) string {
	if age < time.Second {
		return "just now"
	}
	return lasted(age) + " ago"
}

func lasted(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < time.Minute:
		return fmt.Sprintf("%d s", max(age, 0)/time.Second)
	case age < 2*time.Hour:
		return fmt.Sprintf("%d min", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d h", age/time.Hour)
	}
	return fmt.Sprintf("%d days", age/day)
}
