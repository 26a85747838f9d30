package gateway_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

// Keys and fingerprints are stored for good. If one of these fails, fix the code.

func TestKeyNeverChanges(t *testing.T) {
	t.Parallel()
	for id, key := range map[string]string{
		"a":                "so1-YQ",
		"A":                "so1-QQ",
		"shipped-1042-1":   "so1-c2hpcHBlZC0xMDQyLTE",
		"shipped-1042-1~2": "so1-c2hpcHBlZC0xMDQyLTF-Mg",
		"a.b_c:d":          "so1-YS5iX2M6ZA",
	} {
		require.Equal(t, key, gateway.Key(id))
		back, ok := gateway.NoticeID(key)
		require.True(t, ok)
		require.Equal(t, id, back)
	}
}

func TestLongestKeyNeedsNoEscaping(t *testing.T) {
	t.Parallel()
	require.Regexp(t, `^[A-Za-z0-9_-]{1,200}$`, gateway.Key(strings.Repeat("z:", 64)+"~1000"))
}

func TestNoticeIDRefusesOtherKeys(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"", "so1-", "YQ", "so2_YQ", "so1-YQ==", "so1-Y!"} {
		_, ok := gateway.NoticeID(key)
		require.False(t, ok, key)
	}
}

func TestFingerprintNeverChanges(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Your order 1042 has shipped.":                           "yourorder1042hasshipped",
		"Sent from your Twilio trial account - Order 7":          "order7",
		"It’s “here” — now…":                                     "itsherenow",
		`It's "here" - now...`:                                   "itsherenow",
		"Track https://shop.example/t?id=9 today":                "tracktoday",
		"Track HTTP://s.example/x\u00a0today":                    "tracktoday",
		"See shop.example/9":                                     "seeshopexample9",
		"Expédiée":                                               "expediee",
		"Expe\u0301die\u0301e":                                   "expediee",
		"Ｏｒｄｅｒ １２":                                               "order12",
		"Größe":                                                  "große",
		"ЗАКАЗ 5":                                                "заказ5",
		"订单 5 已发货。":                                              "订单5已发货",
		"📦 https://shop.example":                                 "",
		"Not a prefix: Sent from your Twilio trial account - 1 ": "notaprefixsentfromyourtwiliotrialaccount1",
	} {
		require.Equal(t, want, gateway.Fingerprint(text), text)
	}
}
