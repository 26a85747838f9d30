package service_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/notice"
	"github.com/sendonce/sendonce/service"
)

func TestAProgramWithItsOwnGatewayHasTemplatesRepliesAndMail(t *testing.T) {
	t.Parallel()
	for name, byWebhook := range map[string]bool{"replies by webhook": true, "replies from the log": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mux := http.NewServeMux()
			server := httptest.NewServer(mux)
			defer server.Close()
			shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_PUBLIC_URL": ""}})
			if byWebhook {
				shop.Options.Env["SENDONCE_PUBLIC_URL"] = server.URL
				shop.Sim.SetInboundURL(server.URL + "/twilio/inbound")
			}
			box, folder := shop.AddMailbox(mailbox.Options{}), t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(folder, "shipped.liquid"), []byte("Order {{ order }} has shipped."), 0o600))

			// These settings name no gateway.
			settings := must(config.Load([]string{
				"SENDONCE_TEMPLATES=" + folder, "SENDONCE_SMTP_URL=" + box.URL(), "SENDONCE_EMAIL_FROM=" + mailbox.From,
				"SENDONCE_RECONCILE_EVERY=1s",
			}, 0))
			texts := must(service.Start(t.Context(), shop.Pool, settings, service.Options{Gateway: must(setup.NewGateway(shop.Settings()))}))
			defer func() { require.NoError(t, texts.Stop(context.Background())) }()
			mux.Handle("/", texts.Handler())

			n := notice.Notice{ID: "shipped-1", To: "+12025550142", Email: "sam@mailbox.example", Template: "shipped", Data: `{"order": 1}`}
			require.Equal(t, enqueue.Created, must(enqueue.Tx(t.Context(), shop.Pool, n)).Status)
			shop.AwaitSent(n.ID)
			// The gateway does not obey these words, so only the service can.
			shop.Reply(n.To, "Stop please")
			shop.Until("the reply is stored", func() (stored bool) {
				require.NoError(t, shop.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM sendonce.reply)`).Scan(&stored))
				return stored
			})

			n.ID, n.Data = "shipped-2", `{"order": 2}`
			require.Equal(t, enqueue.Created, must(enqueue.Tx(t.Context(), shop.Pool, n)).Status)
			require.Equal(t, "Order 2 has shipped.", mailtest.AwaitMail(t, box, n.Email).Body)
			require.Equal(t, notice.OptedOut, shop.Get(n.ID).Reason)
			require.Len(t, shop.Sim.Texts(n.To), 1)
			require.Equal(t, "Order 1 has shipped.", shop.Sim.Texts(n.To)[0].Body)
		})
	}
}
