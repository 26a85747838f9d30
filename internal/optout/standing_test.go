package optout_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
)

func TestWhichBrandsAreStopped(t *testing.T) {
	t.Parallel()
	const retired, own, shared, strange = "+18005550180", "+18005550181", "+18005550182", "+18005550189"
	account := gateway.Contract{Name: "twilio", Account: "a"}
	sender := func(from string) optout.Sender { return optout.Sender{Gateway: "twilio", Account: "a", From: from} }
	uses := optout.Uses{
		{Brand: "default", Sender: sender(own)},
		{Brand: "default", Sender: sender(retired), Retired: true},
		{Brand: "acme", Sender: sender(shared)},
		{Brand: "bolt", Sender: sender(shared), Inherits: map[string]int64{"default": 1}},
		{Brand: "gone", Sender: sender("+18005550183"), Orphaned: true},
	}
	reply := func(to, text string) optout.Word {
		said := gateway.Reply{To: gateway.Sender{From: to}, Text: text}
		return uses.Audience(account, said).Word(optout.Reader{}.Read(said))
	}
	add := func(brands ...string) optout.Word {
		return optout.Word{Stops: true, Source: optout.ByOperator, Brands: brands}
	}
	lift := func(brands ...string) optout.Word { return uses.Lift(brands) }
	// The brand bolt inherits only the first word, which this fills.
	nothing := lift("unknown")
	all := []string{"acme", "bolt", "default", "future"}
	type words = []optout.Word
	for name, test := range map[string]struct {
		words   words
		stopped []string
	}{
		"a STOP to a shared sender":          {words{reply(shared, "STOP")}, []string{"acme", "bolt"}},
		"to a retired one":                   {words{nothing, reply(retired, "STOP")}, []string{"default"}},
		"to a lost brand's":                  {words{reply("+18005550183", "STOP")}, all},
		"to one that was never ours":         {words{reply(strange, "STOP")}, all},
		"an opt-out with no brand":           {words{add()}, all},
		"of a lost brand":                    {words{add("gone")}, all},
		"of an old name that is back":        {words{add("default")}, []string{"bolt", "default"}},
		"that had been lifted":               {words{add("default"), lift("default")}, nil},
		"made since it came back":            {words{nothing, add("default")}, []string{"default"}},
		"START lifts its sender's STOP":      {words{reply(retired, "STOP"), reply(retired, "START")}, nil},
		"and exempts its present brands":     {words{add(), reply(shared, "START")}, []string{"default", "future"}},
		"but not its past ones":              {words{add(), reply(retired, "START")}, all},
		"Yes lifts a bare STOP":              {words{reply(shared, "STOP"), reply(shared, "Yes")}, nil},
		"but not on another sender":          {words{nothing, reply(retired, "STOP"), reply(own, "Yes")}, []string{"default"}},
		"a lift for a brand exempts only it": {words{add(), lift("acme")}, []string{"bolt", "default", "future"}},
		"a lift with no brand":               {words{add(), add("gone"), add("default"), add("acme"), lift()}, []string{"acme"}},
	} {
		history := optout.History{Uses: uses}
		for _, word := range test.words {
			history = history.With(&word)
		}
		stopped := slices.DeleteFunc(slices.Clone(all), func(brand string) bool { return !history.Standing("", brand).Stands() })
		assert.ElementsMatch(t, test.stopped, stopped, name)
		for _, optOut := range history.OptOuts("", all) {
			assert.Equal(t, len(stopped) == len(all), optOut.AllBrands, name)
		}
	}
}

func TestOnlyTheSenderThatRefusedIsStillAsked(t *testing.T) {
	t.Parallel()
	refuser, spare := optout.Sender{From: "+18005550181"}, optout.Sender{From: "+18005550182"}
	history := optout.History{}.With(&optout.Word{Stops: true, Source: optout.ByGateway, Brands: []string{"acme"}, Senders: []optout.Sender{refuser}})
	assert.True(t, history.Standing("", "acme").Allows(refuser))
	assert.False(t, history.Standing("", "acme").Allows(spare))
	assert.False(t, history.With(&optout.Word{Stops: true, Source: optout.ByOperator}).Standing("", "acme").Allows(refuser))
}
