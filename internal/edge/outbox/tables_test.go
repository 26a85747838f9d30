package outbox_test

import (
	"net"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/service"
)

// relayAs makes a role, reopens the outbox as it, and returns its URL.
func (o *orders) relayAs(role string) string {
	o.tb.Helper()
	o.exec(`CREATE ROLE ` + role + ` LOGIN PASSWORD 'test'`)
	address, err := url.Parse(o.url)
	require.NoError(o.tb, err)
	address.User = url.UserPassword(role, "test")
	o.Outbox, err = outbox.Open(o.tb.Context(), address.String(), o.shop.Ledger, false)
	require.NoError(o.tb, err)
	o.tb.Cleanup(o.Close)
	o.shop.Options.Env["SENDONCE_OUTBOX_URL"] = address.String()
	return address.String()
}

func (o *orders) requireUnfit(url, cause string) {
	o.tb.Helper()
	err := outbox.Check(o.tb.Context(), url, false)
	require.ErrorIs(o.tb, err, outbox.ErrUnfit)
	require.ErrorContains(o.tb, err, cause)
	_, err = o.Summary(o.tb.Context())
	require.ErrorIs(o.tb, err, outbox.ErrUnfit, "a count must not say that nothing waits")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(o.tb, err)
	_, err = service.Start(o.tb.Context(), o.shop.Settings(), service.Options{Log: zap.NewNop(), Listener: listener})
	require.ErrorIs(o.tb, err, outbox.ErrUnfit)
}

func TestARoleNamedSendonce(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	asRole := o.relayAs("sendonce")
	o.exec(`DROP TABLE sendonce_outbox; CREATE SCHEMA sendonce AUTHORIZATION sendonce; GRANT CREATE ON SCHEMA public TO sendonce`)
	pgtest.Exec(t, asRole, outbox.Schema)
	o.ship(servicetest.Notice(1)) // As another role, which finds the table in public.
	o.sweep()
	require.Equal(t, 1, o.stored())

	// That is where the first release made it.
	o.ship(servicetest.Notice(2))
	o.exec(`ALTER TABLE sendonce_outbox SET SCHEMA sendonce; REVOKE CREATE ON SCHEMA public FROM sendonce`)
	pgtest.Exec(t, asRole, outbox.Schema)
	o.requireCounts(1, 0)
	o.sweep()
	require.Equal(t, 2, o.stored())

	o.exec(`GRANT CREATE ON SCHEMA public TO sendonce`)
	pgtest.Exec(t, asRole, outbox.Schema)
	o.ship(servicetest.Notice(3))
	o.insert("not JSON")
	o.exec(`INSERT INTO sendonce.sendonce_outbox (payload) VALUES ('{"id": "a", "to": "+12025550142", "text": "Hi"}'), ('nor this')`)
	o.requireCounts(4, 0)
	o.sweep()
	require.Equal(t, 4, o.stored())
	o.requireCounts(0, 2)
	stuck, err := o.Stuck(t.Context(), 10)
	require.NoError(t, err)
	require.Equal(t, [2]string{"public.sendonce_outbox", "sendonce.sendonce_outbox"}, [2]string{stuck[0].Table, stuck[1].Table})
}

func TestTheTableFollowsTheShopsSearchPath(t *testing.T) {
	t.Parallel()
	url := pgtest.Empty(t)
	pgtest.Exec(t, url, `CREATE SCHEMA "My Shop"`)
	o := newOrders(t, url+"&search_path=%22My%20Shop%22,public", servicetest.Options{})
	o.exec(`SELECT FROM "My Shop".sendonce_outbox`)
	o.ship(servicetest.Notice(1))
	o.sweep()
	require.Equal(t, 1, o.stored())
}

func TestRowLevelSecurityIsRefusedUnlessItHidesNothing(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	asRole := o.relayAs("relay")
	o.ship(servicetest.Notice(1))
	o.exec(`GRANT ALL ON sendonce_outbox TO relay; ALTER TABLE sendonce_outbox ENABLE ROW LEVEL SECURITY`)
	for _, notEnough := range []string{
		`SELECT`,
		`CREATE POLICY few ON sendonce_outbox USING (id > 7)`,
		`CREATE POLICY reading ON sendonce_outbox FOR SELECT USING (true)`,
		`CREATE POLICY others ON sendonce_outbox TO postgres USING (true)`,
		`CREATE POLICY sendonce ON sendonce_outbox TO relay USING (true); CREATE POLICY tenant ON sendonce_outbox AS RESTRICTIVE USING (id > 7)`,
	} {
		o.exec(notEnough)
		o.requireUnfit(asRole, "row-level security")
	}
	o.exec(`DROP POLICY tenant ON sendonce_outbox`)
	require.NoError(t, outbox.Check(t.Context(), asRole, false))
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notice(1))
}

func TestAnEncodingThatCannotHoldEveryTextIsRefused(t *testing.T) {
	t.Parallel()
	o := newOrders(t, pgtest.Encoded(t, "LATIN1"), servicetest.Options{})
	o.requireUnfit(o.url, "LATIN1")
}

func TestSQLASCIIPassesUTF8Through(t *testing.T) {
	t.Parallel()
	o := newOrders(t, pgtest.Encoded(t, "SQL_ASCII"), servicetest.Options{})
	o.exec(`INSERT INTO sendonce_outbox (payload) VALUES (E'{"id": "a", "to": "+12025550142", "text": "Exp\xe9di\xe9"}')`)
	o.insert(`{"id": "b", "to": "+12025550142", "text": "Expédié 📦"}`)
	o.sweep()
	o.requireCounts(0, 1)
	require.Equal(t, "Expédié 📦", o.shop.Get("b").Text)
}
