package command

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// withDryRunDoor adds the answer of a dry run, which must be that of the other doors.
func withDryRunDoor(t *testing.T, shop *servicetest.Shop, doors map[string]door) map[string]door {
	sh := shellAt(t, shop)
	doors["dry-run"] = func(payload string) string {
		_, problem, _ := strings.Cut(sh.typing(payload).run("send", "--dry-run").stderr, "line 1: ")
		return problem
	}
	return doors
}

func mailingShop(t *testing.T) (*servicetest.Shop, *mailbox.Mailbox) {
	shop := newShopWithEveryDoor(t, servicetest.Options{Env: servicetest.Env{}})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	return shop, box
}

func contacts(id, to, country, email string) string {
	return fmt.Sprintf(`{"id": %q, "to": %q, "country": %q, "email": %q, "text": "Shipped"}`, id, to, country, email)
}

func notesOf(shop *servicetest.Shop, id string) (notes []string) {
	for _, event := range shop.Get(id).History {
		notes = append(notes, event.Note)
	}
	return notes
}

func TestAnUnreadableContactCostsOnlyALineInTheHistory(t *testing.T) {
	t.Parallel()
	shop, box := mailingShop(t)
	doors := doorsOf(t, shop)
	const notOne, impossible = "it is not one whole number", "no such number can exist"
	customer := 0
	for name, offer := range doors {
		for i, c := range []struct{ to, country, why string }{
			{"+1 202-555-0160 ext. 12345", "US", notOne}, {"-", "US", notOne}, {"000-000-0000", "", notOne}, {"0", "", notOne},
			{"+10491570156", "", impossible}, {"442079460958", "DE", "its country is not clear"},
		} {
			if name == "sql" && c.country == "DE" {
				continue // It takes no national number.
			}
			id := fmt.Sprint(name, "-", i)
			payload := contacts(id, c.to, c.country, id+"@example.com")
			require.Empty(t, offer(payload), id)
			assert.Empty(t, offer(payload), "a repeat of %s", id)
			assert.Contains(t, notesOf(shop, id), "Its phone number was left out, because "+c.why+".", id)
		}

		customer++
		payload := contacts("text-"+name, servicetest.Phone(customer), "", "n/a")
		require.Empty(t, offer(payload), name)
		assert.Empty(t, offer(payload), "a repeat by %s", name)
		assert.Empty(t, shop.AwaitSent("text-"+name).Email, name)
		assert.Contains(t, notesOf(shop, "text-"+name), "Its email address was left out, because it is not one plain address.", name)
		assert.Equal(t, []string{"Shipped"}, shop.SentTo(servicetest.Phone(customer)), name)
	}
	for _, r := range decoded[noticeList](t, shellAt(t, shop).ok("list", "--limit", "1000", "--json")).Notices {
		if r.Channel == notice.Email {
			shop.Await(r.ID, notice.Accepted)
			assert.Len(t, box.To(r.ID+"@example.com"), 1, r.ID)
		}
	}
	require.Len(t, box.Mails(), 6*len(doors)-1)

	stored := shop.Count(`SELECT count(*) FROM sendonce.notice`)
	for name, offer := range withDryRunDoor(t, shop, doors) {
		assert.Empty(t, offer(contacts("go-1", "-", "", "GO-1@example.com")), "a repeat by %s", name)
		assert.Contains(t, offer(contacts("go-1", "-", "", "other@example.com")), "id: already names", name)
		assert.Contains(t, offer(contacts("go-1", "", "", "other@example.com")), "id: already names", name)
		assert.Contains(t, offer(contacts("national", "(202) 555-0142", "", "a@example.com")), "to: ", name)
		assert.Contains(t, offer(contacts("neither", "-", "", "n/a")), "to: ", name)
		assert.Contains(t, offer(contacts("only", "", "", "n/a")), "email: ", name)
	}
	require.Equal(t, stored, shop.Count(`SELECT count(*) FROM sendonce.notice`))
}

func TestAnUnreadableNumberIsRefusedWhereNoMailCanGo(t *testing.T) {
	t.Parallel()
	shop := newShopWithEveryDoor(t, servicetest.Options{NoWork: true, Env: servicetest.Env{}})
	// Until a service has started nobody knows whether mail is set up, so the notice is kept.
	early := contacts("early", "-", "", "a@example.com")
	shellAt(t, shop).typing(early).ok("send")
	shop.Start()
	for name, offer := range withDryRunDoor(t, shop, doorsOf(t, shop)) {
		assert.Regexp(t, "to: .*email is not set up", offer(contacts("a", "-", "", "a@example.com")), name)
		assert.Empty(t, offer(early), "a repeat by %s", name)
	}
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce.notice`))
}

func TestAFileWithPlaceholdersForPhonesIsMailed(t *testing.T) {
	t.Parallel()
	shop, box := mailingShop(t)
	file := "id,to,email,text\n"
	phones := []string{"+1 202-555-0160 ext. 12345", "-", "000-000-0000", "", "#N/A", "1.20256E+10"}
	for i, phone := range phones {
		file += fmt.Sprintf("ph-%d,%s,ph-%[1]d@example.com,Shipped\n", i, phone)
	}
	sh := shellAt(t, shop)
	require.Contains(t, sh.typing(file).ok("send", "-", "--country", "US", "--dry-run"), "6 created")
	require.Contains(t, sh.typing(file).ok("send", "-", "--country", "US"), "6 created")
	require.Contains(t, sh.typing(file).ok("send", "-", "--country", "US"), "6 repeated")
	for i := range phones {
		shop.Await(fmt.Sprint("ph-", i), notice.Accepted)
		require.Len(t, box.To(fmt.Sprintf("ph-%d@example.com", i)), 1)
	}
}

func TestANumberThatCannotExistIsRefusedUnlessItIsStored(t *testing.T) {
	t.Parallel()
	shop := newShopWithEveryDoor(t, servicetest.Options{NoWork: true, Env: servicetest.Env{}})
	shop.SetFile("brands: {default: {routes: default}, acme: {routes: default}}")
	shop.Start()
	shop.PublishBrands(map[string][]string{"default": {"default"}, "acme": {"default"}})
	doors, sh := withDryRunDoor(t, shop, doorsOf(t, shop)), shellAt(t, shop)
	for i, c := range []struct{ typed, country, stored string }{
		{"+10491570156", "", "+10491570156"},
		{"+11235550142", "", "+11235550142"},
		{"(049) 157-0157", "US", "+10491570157"},
		{"442079460958", "DE", "+49442079460958"},
		{"442079460959.0", "DE", "+49442079460959"},
	} {
		id := fmt.Sprint("old-", i)
		shop.Offer(notice.Notice{ID: id, To: "+12025550100", Brand: "acme", Template: "shipped", Data: `{"order": 1}`})
		shop.Exec(`UPDATE lab.entry SET recipient = '` + c.stored + `' WHERE id = '` + id + `'`)
		for name, offer := range doors {
			assert.Contains(t, offer(contacts("new", c.typed, c.country, "")), "to: ", "%s by %s", c.typed, name)
			if name == "flags" || name == "sql" && c.country != "" {
				continue // The one is given no brand here, and the other never took a national number.
			}
			for _, email := range []string{"", "a@example.com"} {
				with := func(order int) string {
					return offer(fmt.Sprintf(`{"id": %q, "to": %q, "country": %q, "email": %q, "brand": "acme", "template": "shipped", "data": {"order": %d}}`,
						id, c.typed, c.country, email, order))
				}
				assert.Empty(t, with(1), "%s by %s", c.typed, name)
				assert.NotEmpty(t, with(2), "%s by %s", c.typed, name)
			}
		}
		require.Len(t, decoded[noticeList](t, sh.ok("list", "--to", c.stored, "--json")).Notices, 1, c.stored)
		require.Equal(t, 1, decoded[forgetReport](t, sh.ok("forget", c.stored, "--json")).Erased, c.stored)
	}
	require.Zero(t, shop.Count(`SELECT count(*) FROM sendonce.notice WHERE id = 'new'`))
}
