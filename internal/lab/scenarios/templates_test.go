package scenarios_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/notice"
)

// writeTemplate saves a template, in a folder that it sets up on first use.
func (s *shop) writeTemplate(name, source string) {
	if s.Options.Env["SENDONCE_TEMPLATES"] == "" {
		s.Options.Env["SENDONCE_TEMPLATES"] = s.t.TempDir()
	}
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Options.Env["SENDONCE_TEMPLATES"], name), []byte(source), 0o644))
}

func fromTemplate(n int, template string, data notice.Data) notice.Notice {
	templated := servicetest.Notice(n)
	templated.Text, templated.Template, templated.Data = "", template, data
	return templated
}

func (s *shop) requireOnlyText(n notice.Notice, want string) {
	s.t.Helper()
	require.Equal(s.t, want, s.AwaitSent(n.ID).Text)
	texts := s.Sim.Texts(n.To)
	require.Len(s.t, texts, 1)
	require.Equal(s.t, want, texts[0].Body)
}

func (s *shop) postNotice(body string) int {
	request, err := http.NewRequest(http.MethodPost, s.URL+"/v1/notices", strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+servicetest.APIToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	require.NoError(s.t, response.Body.Close())
	return response.StatusCode
}

func TestThePhoneGetsTheTemplateOfItsLanguage(t *testing.T) {
	s := newShop(t, options{})
	s.writeTemplate("shipped.liquid", "\ufeffHi {{ name }},\r\ntrack {{ tracking }}\r\n")
	s.writeTemplate("shipped.fr.liquid", "Suivi {{ tracking }}\n")
	s.writeTemplate("shipped.ru.liquid", "Посылка {{ tracking }}\n")
	s.Start()
	const data = `{"name": "{{ tracking }}", "tracking": 9400111899223197428490}`
	quebec, ukraine := fromTemplate(0, "shipped", data), fromTemplate(1, "shipped", data)
	quebec.Locale, ukraine.Locale = "fr-CA", "uk"
	s.Offer(quebec, ukraine)

	s.requireOnlyText(quebec, "Suivi 9400111899223197428490")
	s.requireOnlyText(ukraine, "Hi {{ tracking }},\ntrack 9400111899223197428490")

	overHTTP := fromTemplate(2, "shipped", "")
	body := `{"id": "` + overHTTP.ID + `", "to": "` + overHTTP.To + `", "template": "shipped"}`
	require.Equal(t, http.StatusUnprocessableEntity, s.postNotice(body))
	s.writeTemplate("shipped.liquid", "It is on its way.")
	require.Equal(t, http.StatusCreated, s.postNotice(body))
	s.requireOnlyText(overHTTP, "It is on its way.")
}

func TestNoticesWaitForTheirTemplateAndGoOnceItIsMended(t *testing.T) {
	s := newShop(t, options{ExpectErrors: true})
	s.writeTemplate("shipped.liquid", "Order {{ order }}, track {{ url }}")
	s.writeTemplate("broken.liquid", "Order {{ order")
	s.Start()
	require.Equal(t, 1, s.Logs.FilterLevelExact(zap.ErrorLevel).FilterMessageSnippet("template").Len())
	lacking, broken, unknown := fromTemplate(0, "shipped", `{"order": 1, "url": ""}`), fromTemplate(1, "broken", `{"order": 2}`), fromTemplate(2, "late", "")
	whole := fromTemplate(3, "shipped", `{"order": 4, "url": "here"}`)
	s.Offer(lacking, broken, unknown, whole)

	s.requireOnlyText(whole, "Order 4, track here")
	for id, detail := range map[string]string{lacking.ID: "needs url", broken.ID: "broken.liquid is broken", unknown.ID: "no file late.liquid"} {
		s.awaitDetail(id, detail)
		require.Equal(t, notice.WaitUnconfigured, s.Get(id).Reason)
		require.Greater(t, time.Until(s.awaitJob(id, rivertype.JobStateScheduled).ScheduledAt), time.Minute, "it must not spin")
	}
	require.Equal(t, 1, s.Sim.PostCount())

	s.writeTemplate("shipped.liquid", "Order {{ order }}{% if url %}, track {{ url }}{% endif %}")
	s.writeTemplate("broken.liquid", "Order {{ order }}")
	s.writeTemplate("late.liquid", "It is late.")
	s.requireOnlyText(lacking, "Order 1")
	s.requireOnlyText(broken, "Order 2")
	s.requireOnlyText(unknown, "It is late.")
	s.requireTexts(whole.To, 1)
}

func TestAWaitingNoticeShowsItsTextAndAnEditMakesNoConflict(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_TIME_ZONE": "UTC", "SENDONCE_QUIET_HOURS": quietHours(-2*time.Hour, 2*time.Hour)}})
	long := strings.Repeat("ç", 71)
	s.writeTemplate("shipped.liquid", long)
	s.Start()
	asleep, later, paused := fromTemplate(0, "shipped", ""), fromTemplate(1, "shipped", ""), fromTemplate(2, "shipped", "")
	later.SendAfter, paused.TimeZone = notice.At(time.Now().Add(time.Hour)), "Asia/Tokyo"
	s.SetPaused(true)
	s.Offer(asleep, later, paused)
	for _, n := range []notice.Notice{asleep, later, paused} {
		s.Until(n.ID+" has its text", func() bool { return s.Get(n.ID).Text == long })
		require.Equal(t, notice.Pending, s.Get(n.ID).State)
		require.EqualValues(t, 2, s.Get(n.ID).Segments)
	}

	s.writeTemplate("shipped.liquid", "Something else")
	result, err := enqueue.Tx(t.Context(), s.Pool, paused)
	require.NoError(t, err)
	require.Equal(t, enqueue.Repeated, result.Status)
	s.SetPaused(false)
	s.requireOnlyText(paused, "Something else")
	s.AwaitPasses(2)
	require.Equal(t, 1, s.Sim.PostCount())
	require.Equal(t, notice.WaitSendAfter, s.Get(later.ID).Reason)
}

func TestTheServiceRefusesToStartWithoutItsTemplateFolder(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_TEMPLATES": filepath.Join(t.TempDir(), "gone")}})
	_, err := service.Start(t.Context(), s.Settings(), service.Options{Log: zap.NewNop()})
	require.ErrorContains(t, err, "SENDONCE_TEMPLATES cannot be read")
}
