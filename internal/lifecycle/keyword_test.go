package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

func TestReadKeyword(t *testing.T) {
	t.Parallel()
	for want, texts := range map[gateway.Keyword][]string{
		gateway.KeywordStop: {
			"STOP", " stop\r\n", "Stop.", "STOP!!!", "“Stop”", "S T O P", "ＳＴＯＰ", "st\u200bop", "Stop 🛑", "STOP STOP", "stop all", "STOPALL",
			"Unsubscribe", "cancel", "End", "quit", "revoke", "opt out", "Opt-Out", "OPTOUT", "Arrêt",
			"stop please", "Please stop", "pls stop, thanks", "unsubscribe me", "Stop texting me", "Don’t text me again", "no more texts",
			"please stop sending me these messages", "I want to opt out", "STOP\n\nSent from my iPhone",
			"Stop it!", "please stop sending these", "Take me off your list", "remove me from this list", "Wrong number. Stop texting me",
		},
		gateway.KeywordStart: {"START", "start.", "Unstop", "Yes", "start please", "opt in"},
		"": {
			"", "👍", "help", "thanks", "ok", "no", "wrong number", "Yes please", "don't stop", "Please don't stop texting me", "stop by at 5", "nonstop",
			"Leave it at the bus stop", "the end", "end of the drive", "weekend", "Cancel my order", "can I cancel?", "stop the delivery", "stop 2",
			"stop it at the gate", "take me off hold", "stop sending it to my office",
			"When does it start?", "Liked “Your order has shipped. Reply STOP to opt out”",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, lifecycle.ReadKeyword(gateway.Reply{Text: text}), "%q", text)
		}
	}
	assert.Equal(t, gateway.KeywordStop, lifecycle.ReadKeyword(gateway.Reply{Text: "BAJA", Keyword: gateway.KeywordStop}))
	assert.Empty(t, lifecycle.ReadKeyword(gateway.Reply{Text: "HELP", Keyword: gateway.KeywordHelp}))
}
