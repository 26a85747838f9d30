package mail_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
)

func TestWordsArriveAsWrittenAndNeverAsAHeader(t *testing.T) {
	t.Parallel()
	box := mailtest.Start(t, mailbox.Options{})
	client := newClient(t, box.URL(), time.Minute)
	long := strings.Repeat("x", 1500)
	for i, c := range []struct{ words, subject string }{
		{words: "Votre commande nº 1042 est partie 📦, et arrivera très bientôt chez vous à Montréal"},
		{words: "=?utf-8?q?Bcc=3A_eve?= is only text"},
		{words: long},
		{words: "Hello\r\nBcc: eve@other.example\r\n\r\nBye", subject: "Hello Bcc: eve@other.example Bye"},
		{words: "One\n.\nRCPT TO:<eve@other.example>\r.\r..two", subject: "One . RCPT TO:<eve@other.example> . ..two"},
	} {
		message := shipped
		message.Subject, message.Body = c.words, c.words
		_, err := send(t.Context(), client, message)
		require.NoError(t, err)
		require.Len(t, box.Mails(), i+1)

		got := box.Mails()[i]
		if c.subject == "" {
			c.subject = c.words
		}
		require.Equal(t, c.subject, got.Subject)
		require.Equal(t, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(c.words), got.Body)
		require.Equal(t, []string{customer}, got.To)
		require.Equal(t, []string{
			"Auto-Submitted", "Content-Transfer-Encoding", "Content-Type", "Date", "From", "Message-Id", "Mime-Version", "Subject", "To",
		}, slices.Sorted(maps.Keys(got.Header)))
		from, err := got.Header.AddressList("From")
		require.NoError(t, err)
		require.Equal(t, "Café, Acme", from[0].Name)
		require.Regexp(t, `^([ -~]{0,78}\r\n)+$`, got.Raw)
	}
}

func TestAnAddressIsOneRecipient(t *testing.T) {
	t.Parallel()
	box := mailtest.Start(t, mailbox.Options{})
	client := newClient(t, box.URL(), time.Minute)
	message := shipped
	for _, message.To = range []string{
		customer + ", eve@other.example", customer + "\r\nBcc: eve@other.example", "Ann <" + customer + ">", customer + "> NOTIFY=SUCCESS", "",
	} {
		_, err := send(t.Context(), client, message)
		require.Equal(t, gateway.Rejected, gateway.Classify(err).Class)
	}
	require.Empty(t, box.Mails())

	for typed, sent := range map[string]string{
		"o'brien+shop@customer.example": "o'brien+shop@customer.example", "ann@bücher.example": "ann@xn--bcher-kva.example", "zoë@customer.example": "zoë@customer.example",
	} {
		message.To = typed
		_, err := send(t.Context(), client, message)
		require.NoError(t, err)
		require.Len(t, box.To(sent), 1)
	}
}
