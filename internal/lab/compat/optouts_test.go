package compat_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// storedWord is a row of opt_out as format 2 had it, said that many hours ago.
func storedWord(number, brand, source, route, messageID string, stops bool, hours int) string {
	return fmt.Sprintf(`INSERT INTO sendonce.opt_out (at, since, stops, digest, brand, route, message_id, source)
		SELECT at, at, %t, sendonce.number_digest(sendonce.sound_key(), '%s'), '%s', '%s', '%s', '%s' FROM (SELECT now() - interval '%d hours') said (at)`,
		stops, number, brand, route, messageID, source, hours)
}

func storedReply(id, number, text, keyword string, hours int) string {
	return fmt.Sprintf(`INSERT INTO sendonce.reply (id, number, body, keyword, brand, brands, received_at, pushed, unapplied)
		VALUES ('%s', '%s', '%s', '%s', 'default', '{default}', now() - interval '%d hours', true, false)`, id, number, text, keyword, hours)
}

func TestStoredOptOutsAreBoundToThePresentSenders(t *testing.T) {
	t.Parallel()
	phone := func(n int) string { return servicetest.Phone(500 + n) }
	database := restore(t, "testdata/stored/026.sql",
		storedWord(phone(0), "default", "operator", "*", "", true, 5),
		storedWord(phone(1), "default", "reply", "*", "SM1", true, 5),
		storedWord(phone(2), "default", "operator", "*", "", true, 5), storedWord(phone(2), "default", "operator", "*", "", false, 4),
		storedWord(phone(3), "renamed", "operator", "*", "", true, 5),
		storedWord("rcs:"+phone(4), "default", "reply", "*", "SM4", true, 5),
		storedReply("SM5", phone(5), "Baja por favor", "", 5),
		storedReply("SM6", phone(6), "Baja por favor", "", 5), storedReply("SM6b", phone(6), "START", "start", 4), storedWord(phone(6), "default", "reply", "*", "SM6b", false, 4),
		storedWord(phone(7), "default", "operator", "*", "", true, 5), storedReply("SM7", phone(7), "Yes", "start", 4), storedWord(phone(7), "default", "reply", "*", "SM7", false, 4),
		storedReply("SM8", phone(8), "STOP", "stop", 5), storedWord(phone(8), "default", "reply", "*", "SM8", true, 5),
		storedReply("SM8b", phone(8), "Yes", "start", 4), storedWord(phone(8), "default", "reply", "*", "SM8b", false, 4),
		storedWord(phone(9), "default", "gateway", "default", "", true, 5),
		storedWord(phone(10), "default", "operator", "*", "", true, 5), storedWord(phone(10), "bolt", "operator", "*", "", true, 5),
		storedWord(phone(10), "bolt", "operator", "*", "", false, 4),
		storedWord(phone(11), "bolt", "operator", "*", "", false, 5), storedWord(phone(11), "default", "operator", "*", "", true, 4),
	)
	shop := servicetest.New(t, servicetest.Options{Database: database, Env: timeless("http://127.0.0.1:1"), Unverified: true})
	account := shop.FirstAccount()
	shop.SetFile(fmt.Sprintf("routes:\n  own: {%s}\nbrands:\n  outlet: {routes: [default]}\n  bolt: {routes: [own]}\n", account.Twilio("+18005550183")))
	shop.Start()

	const all, ofTheSender = "bolt default outlet", "default outlet"
	for n, want := range []string{all, ofTheSender, "", all, ofTheSender, ofTheSender, "", "default", "", ofTheSender, "default outlet", all} {
		found, err := customer.Of(shop.Ledger).OptOuts(t.Context(), phone(n))
		require.NoError(t, err)
		brands := ""
		for _, optOut := range found {
			brands += " " + optOut.Brand
		}
		require.Equal(t, want, brands[min(1, len(brands)):], "phone %d", n)
	}

	for n, state := range map[int]notice.State{4: notice.NotSent, 5: notice.NotSent, 9: notice.Delivered} {
		offered := servicetest.Notice(500 + n)
		shop.Offer(offered)
		shop.Await(offered.ID, state)
	}
	require.Empty(t, shop.Sim.Posts(phone(4)))
	require.Empty(t, shop.Sim.Posts(phone(5)))
	require.Equal(t, simulator.From, shop.Sim.Texts(phone(9))[0].From, "the sender that refused is still asked")
}
