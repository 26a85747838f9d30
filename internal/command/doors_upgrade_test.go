package command

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// storeAsReleased stores a notice under a number that today's doors would read otherwise.
func storeAsReleased(shop *servicetest.Shop, id, stored string) {
	shop.Offer(notice.Notice{ID: id, To: "+12025550100", Text: "Shipped"})
	shop.Exec(`UPDATE lab.entry SET recipient = '` + stored + `' WHERE id = '` + id + `'`)
}

// misread holds what the first release stored for a typed number.
var misread = []struct{ typed, country, stored string }{
	{"+4407700900142", "", "+4407700900142"},
	{"491713920042", "DE", "+49491713920042"},
	{"1713920042.0", "DE", "+4917139200420"},
	{"0171 3920042/43", "DE", "+49171392004243"},
	{"06 39 98 12 34", "FR", "+33639981234"},
}

func TestARepeatOfWhatTheFirstReleaseStoredIsARepeat(t *testing.T) {
	t.Parallel()
	shop, doors := everyDoor(t, true)
	for i, c := range misread {
		id := fmt.Sprint("old-", i)
		storeAsReleased(shop, id, c.stored)
		for name, offer := range doors {
			if name == "sql" && c.country != "" {
				continue // It never took a national number.
			}
			with := func(text string) string {
				return offer(fmt.Sprintf(`{"id": %q, "to": %q, "country": %q, "text": %q}`, id, c.typed, c.country, text))
			}
			assert.Empty(t, with("Shipped"), "%s by %s", c.typed, name)
			assert.NotEmpty(t, with("Another text"), "%s by %s", c.typed, name)
		}
	}
	require.Equal(t, len(misread), shop.Count(`SELECT count(*) FROM sendonce.notice`))
}

func TestForgetFindsWhatTheFirstReleaseStored(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	forget := func(args ...string) forgetReport {
		return decoded[forgetReport](t, sh.ok(append([]string{"forget", "--json"}, args...)...))
	}
	for i, c := range misread {
		storeAsReleased(shop, fmt.Sprint("typed-", i), c.stored)
		require.Equal(t, 1, forget(c.typed, "--country", c.country).Erased, c.typed)
	}

	for i, c := range misread {
		storeAsReleased(shop, fmt.Sprint("clean-", i), c.stored)
	}
	storeAsReleased(shop, "short", "+1202555")
	require.Equal(t, 1, forget("+44 7700 900142", "--country", "GB").Erased)
	require.Equal(t, 1, forget("+262639981234").Erased)
	require.Equal(t, 1, forget("+1202555").Erased)
	german := forget("+491713920042")
	require.Equal(t, 2, german.Erased)
	require.Equal(t, []string{"clean-2"}, german.Similar, "a valid number may be another customer's")
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce.notice WHERE recipient IS NOT NULL`))

	sh.fails("extension or a second number", "forget", "0171 3920042/43", "--country", "DE")
}
