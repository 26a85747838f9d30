package command

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestTemplatesAndEmailMeanTheSameAtEveryDoor(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, source := range map[string]string{
		"shipped.liquid":               "Parcel {{ parcel }} for {{ name }}.",
		"shipped.fr.liquid":            "Colis {{ parcel }} pour {{ name }}.",
		"shipped.fr.email.liquid":      "Subject: Colis {{ parcel }}\n\nBonjour {{ name }}.",
		"shipped.fr.email.html.liquid": "<p>Bonjour {{ name }}.</p>",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600))
	}
	shop := newShopWithEveryDoor(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()

	const parcel = "9400111899223197428490"
	const data = `{"parcel": ` + parcel + `, "name": "<Ann> {{ x }}"}`
	buyer := 0
	for name, offer := range doorsOf(t, shop) {
		buyer++
		phone, address := servicetest.Phone(buyer), name+"@example.com"
		text := func(data string) string {
			return offer(fmt.Sprintf(`{"id": "text-%s", "to": %q, "email": %q, "template": "shipped", "locale": "FR_ca", "data": %s}`, name, phone, address, data))
		}
		mail := func(data string) string {
			return offer(fmt.Sprintf(`{"id": "mail-%s", "email": " %s ", "template": "shipped", "locale": "fr", "data": %s}`, name, address, data))
		}
		for _, offer := range []func(string) string{text, mail} {
			require.Empty(t, offer(data), name)
			assert.Empty(t, offer(`{"name": "<Ann> {{ x }}", "parcel": `+parcel+`}`), "a repeat by %s", name)
			assert.Contains(t, offer(`{"parcel": 1, "name": "Ann"}`), "id: already names a notice", name)
		}

		texted := shop.AwaitSent("text-" + name)
		require.Len(t, shop.Sim.Texts(phone), 1, name)
		assert.Equal(t, "Colis "+parcel+" pour <Ann> {{ x }}.", shop.Sim.Texts(phone)[0].Body, name)
		assert.Equal(t, []string{"shipped", "fr-CA", address, "sms"}, []string{texted.Template, texted.Locale, texted.Email, string(texted.Channel)}, name)
		assert.Contains(t, string(texted.Data), parcel, name)
		assert.Equal(t, 1, texted.Segments, name)

		mailed := shop.Await("mail-"+name, notice.Accepted)
		require.Len(t, box.To(address), 1, name)
		assert.Equal(t, "Colis "+parcel, box.To(address)[0].Subject, name)
		assert.Equal(t, "<p>Bonjour &lt;Ann&gt; {{ x }}.</p>", box.To(address)[0].HTML, name)
		assert.Equal(t, notice.Email, mailed.Channel, name)

		// Erasure leaves nothing to compare, so any offer of the id is a repeat, and brings nothing back.
		_, err := customer.Of(shop.Ledger).ForgetAddress(t.Context(), address, "test")
		require.NoError(t, err)
		for _, again := range []string{data, `{"parcel": 1, "name": "Ann"}`, `{}`} {
			assert.Empty(t, text(again)+mail(again), name)
		}
	}
	require.Zero(t, shop.Count(`SELECT count(*) FROM sendonce.notice WHERE num_nonnulls(recipient, body, data, email, subject, mail_body, mail_html) > 0`))
	require.Len(t, shop.Messages(), buyer)
	require.Len(t, box.Mails(), buyer)
}
