package lifecycle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sendonce/sendonce/gateway"
)

// The patterns match a whole reply with its words run together, so that spaces and punctuation make no difference.
const (
	courtesy = `(?:please|pls|plz|thanks|thankyou|thx|now|just|ok|okay)*`
	texts    = `(?:all)?(?:the|these|your|this|any)?(?:more)?(?:texts?|textmessages|messages?|sms|notifications)`
	texting  = `(?:text|txt|messag|contact)(?:e|ing)?(?:me|us|thisnumber)?(?:again|anymore)?`

	stopWord   = `stop|stopall|stopp|arret|unsubscribe|cancel|end|quit|revoke|optout`
	stopPhrase = `unsubscribeme|optmeout|(?:removeme|takemeoff)(?:(?:from|of)?(?:the|this|your)list)?|stop(?:it|this|sending(?:me)?(?:these|this)?)|` +
		`i(?:want|wish|wouldlike)to(?:unsubscribe|optout)|` +
		`(?:stop|end|cancel|no|unsubscribe(?:me)?from|optoutof)` + texts + `|` +
		`(?:stop|quit|dont|donot)(?:` + texting + `|send(?:ing)?(?:me)?` + texts + `)`
)

var (
	stopReply = regexp.MustCompile(`^(?:wrongnumber)?` + courtesy + `(?:(?:` + stopWord + `|` + stopPhrase + `)` + courtesy + `)+(?:sentfrommy[a-z]{1,20})?$`)
	// "Yes please" answers some other question.
	startReply = regexp.MustCompile(`^(?:yes|` + courtesy + `(?:(?:start|unstop|optin)` + courtesy + `)+)$`)
)

// ReadKeyword finds a STOP or a START as people type it. A sentence that merely holds such a word is an ordinary reply.
// The gateway may know further words, which the shop has added there.
func ReadKeyword(reply gateway.Reply) gateway.Keyword {
	if reply.Keyword == gateway.KeywordStop || reply.Keyword == gateway.KeywordStart {
		return reply.Keyword
	}
	// Decomposing drops accents, and turns wide and styled letters into plain ones.
	letters := string(slices.DeleteFunc([]rune(strings.ToLower(norm.NFKD.String(reply.Text))), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}))
	switch {
	case stopReply.MatchString(letters):
		return gateway.KeywordStop
	case startReply.MatchString(letters):
		return gateway.KeywordStart
	}
	return ""
}
