package scenarios_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestAPauseOutlastsRiversMemoryOfItsQueues(t *testing.T) {
	s := newShop(t, options{})
	s.SetPaused(true)
	s.Exec(`DELETE FROM sendonce.river_queue`) // As River does, a day after a queue was last worked.
	s.Start()
	s.Offer(servicetest.Notice(1))
	s.AwaitPasses(2)
	require.Equal(t, notice.WaitPaused, s.Get("shipped-1").Reason)
	require.Empty(t, s.Sim.Posts(servicetest.Phone(1)))

	s.SetPaused(false)
	s.requireOnlyText(servicetest.Notice(1), servicetest.Notice(1).Text)
}

func TestRiverUIsPauseOfSendHoldsEveryBrandUntilAResume(t *testing.T) {
	s := newShop(t, options{})
	s.SetFile("brands: {acme: {routes: [default]}}")
	s.Start()
	s.Exec(`UPDATE sendonce.river_queue SET paused_at = now() WHERE name = 'send'`)
	branded := servicetest.Notice(1)
	branded.Brand = "acme"
	s.Offer(branded, servicetest.Notice(2))
	s.AwaitPasses(2)
	require.Empty(t, s.Messages())

	s.SetPaused(false)
	s.requireOnlyText(branded, branded.Text)
	s.requireOnlyText(servicetest.Notice(2), servicetest.Notice(2).Text)
}

func TestAReplicaWithFewerSettingsSwitchesNothingOff(t *testing.T) {
	s := newShop(t, options{Env: patient(nil)})
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	s.Options.Env["SENDONCE_WEBHOOK_URL"], s.Options.Env["SENDONCE_WEBHOOK_SECRET"] = receiver.URL, "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5"
	s.Options.Env["SENDONCE_PUBLIC_URL"] = ""
	s.SetFile("brands: {acme: {routes: [default]}}")
	s.AddReplica()
	announced := func(n int) {
		t.Helper()
		branded := servicetest.Notice(n)
		branded.Brand = "acme"
		require.Len(t, s.Status().Brands, 2)
		s.Offer(branded)
		s.requireOnlyText(branded, branded.Text)
		const accepted = `SELECT count(*) FROM sendonce.river_job WHERE kind = 'outcome_webhook' AND args ->> 'state' = 'accepted'`
		require.Equal(t, n, s.Count(accepted))
		s.Until("the webhook is posted", func() bool { return s.Count(accepted+` AND state = 'completed'`) == n })
	}

	s.Options.Env["SENDONCE_WEBHOOK_URL"], s.Options.Env["SENDONCE_CONFIG"], s.Options.Env["SENDONCE_ONLY_TO"] = "", "", servicetest.Phone(1)
	s.Start()
	announced(1)
	rules, err := installation.Of(s.Ledger).Rules(t.Context())
	require.NoError(t, err)
	require.Contains(t, rules.Brands, "acme")

	s.Stop()
	announced(2)
	s.Until("the rules of the replica that has gone are out of force", func() bool {
		rules, err := installation.Of(s.Ledger).Rules(t.Context())
		return err == nil && len(rules.OnlyTo) == 0
	})
}

func TestWhatOneReplicaLacksAnotherSends(t *testing.T) {
	s := newShop(t, options{})
	s.writeTemplate("other.liquid", "It is late.")
	s.Start()
	s.AddReplica()
	s.Options.Env["SENDONCE_TEMPLATES"] = ""
	s.writeTemplate("shipped.liquid", "It is on its way.")
	box := s.AddMailbox(mailbox.Options{})
	s.AddReplica()

	// Any replica may take a job first, so this goes on until the wrong one has.
	n := 0
	lacked := func(id string) bool {
		return slices.ContainsFunc(s.Get(id).History, func(line lifecycle.Event) bool { return line.Reason == notice.WaitUnconfigured })
	}
	for met := false; !met; n++ {
		text := fromTemplate(n, "shipped", "")
		s.Offer(text)
		s.requireOnlyText(text, "It is on its way.")
		met = lacked(text.ID)
	}
	for met := false; !met; n++ {
		mail := emailOnly(n)
		s.Offer(mail)
		s.AwaitSent(mail.ID)
		require.Len(t, box.To(mail.Email), 1)
		met = lacked(mail.ID)
	}

	s.Offer(fromTemplate(n, "nobodys", ""))
	s.Until("what no replica can serve is put off", func() bool {
		return s.Count(`SELECT count(*) FROM sendonce.river_job WHERE queue = 'send' AND scheduled_at > now() + interval '5 minutes'`) == 1
	})
}

func TestAJobThatWasPassedToAReplicaOutlivesIt(t *testing.T) {
	s := newShop(t, options{})
	s.Offer(servicetest.Notice(1))
	s.Exec(`INSERT INTO sendonce.river_queue (name) VALUES ('retry|gone'); UPDATE sendonce.river_job SET queue = 'retry|gone'`)
	s.Start()
	s.requireOnlyText(servicetest.Notice(1), servicetest.Notice(1).Text)
}
