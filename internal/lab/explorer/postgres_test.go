package explorer

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

var paths = flag.Uint64("paths", 24, "how many random paths to take on Postgres")

const pathLength = 40

func TestMain(m *testing.M) { pgtest.Main(m) }

// postgres is the real ledger as a mirror. Its statements read the world's clock, because lab.now comes first in their search path.
type postgres struct {
	*testing.T
	ledger *ledger.Ledger
	path   []string
	untold int
}

func (p *postgres) exec(sql string, args ...any) {
	_, err := p.ledger.Pool().Exec(p.Context(), sql, args...)
	require.NoError(p, err)
}

func (p *postgres) setClock(now time.Time) { p.exec(`UPDATE lab.clock SET at = $1`, now) }

func (p *postgres) load(id string) *lifecycle.Entry {
	e, err := p.ledger.Load(p.Context(), id)
	require.NoError(p, err)
	return e
}

func (p *postgres) agrees(err, want error) {
	require.True(p, errors.Is(err, want), "Postgres says %v, and the model %v, after:\n%s", err, want, strings.Join(p.path, "\n"))
}

func (p *postgres) save(read *lifecycle.Entry, change func(*lifecycle.Entry) error, want error) {
	err := change(read)
	if err == nil {
		err = p.ledger.Save(p.Context(), read)
	} else if errors.Is(want, ledger.ErrStale) {
		return // It was refused before its version was looked at.
	}
	p.agrees(err, want)
}

func (p *postgres) change(id string, change func(*lifecycle.Entry) error, want error) {
	_, err := p.ledger.Change(p.Context(), id, change)
	p.agrees(err, want)
}

func (p *postgres) changeChain(id string, change func(*lifecycle.Chain, *lifecycle.Entry) error, want error) {
	_, err := p.ledger.ChangeChain(p.Context(), id, change)
	p.agrees(err, want)
}

func (p *postgres) hear(word optout.Word) {
	require.NoError(p, pgx.BeginFunc(p.Context(), p.ledger.Pool(), func(tx pgx.Tx) (err error) {
		batch := &pgx.Batch{}
		ledger.QueueWords(batch, optout.PhoneWord{Number: number, Word: word})
		if err = tx.SendBatch(p.Context(), batch).Close(); err == nil && word.Stops {
			_, err = customer.Interrupt(p.Context(), tx, []string{number})
		}
		return err
	}))
}

func (p *postgres) forget(number string) {
	_, err := customer.Of(p.ledger).Forget(p.Context(), number, "operator")
	require.NoError(p, err)
}

func (p *postgres) withdraw() {
	p.offer(notice.Notice{ID: "withdrawal", Parcel: "parcel", Withdraw: true})
}

func (p *postgres) offer(n notice.Notice) {
	_, err := enqueue.Tx(p.Context(), p.ledger.Pool(), n)
	require.NoError(p, err)
}

// mirrored empties the ledger, and gives it the notices of a new world.
func mirrored(t *testing.T, pool *pgxpool.Pool, in scene) (*postgres, *world) {
	in.allowed, in.most = machines|operators|wishes, pathLength
	w := newWorld(in)
	p := &postgres{T: t, ledger: ledger.New(pool, *w.timing)}
	for _, table := range strings.Fields("notice open doubt outcome follow_up counted event incident opt_out_word total total_change") {
		p.exec(`DELETE FROM sendonce.` + table)
	}
	p.setClock(w.now)
	for _, r := range w.rows {
		offered := notice.Notice{ID: r.ID, To: r.To, Text: r.Text, Email: r.Email, Parcel: r.Parcel, Priority: readback.RecordOf(r.Entry).Priority}
		if r.Template != "" {
			offered.Text, offered.Template, offered.Data = "", r.Template, notice.Data(r.Data)
		}
		p.offer(offered)
		p.change(r.ID, func(e *lifecycle.Entry) error { e.Render(r.Text); e.KeepText(); return nil }, nil)
		p.exec(`UPDATE lab.entry SET fresh_from = $1, ready_at = $2 WHERE id = $3`, r.FreshFrom, r.ReadyAt, r.ID)
	}
	w.mirror = p
	return p, w
}

// compare holds each stored notice, what is said of it and the count of the untold against the model.
func (p *postgres) compare(w *world) {
	path, untold, customers := strings.Join(p.path, "\n"), 0, map[string]bool{}
	require.Empty(p, w.failure, path)
	for _, id := range w.originals() {
		want := w.chain(id)
		got, err := p.ledger.Chain(p.Context(), id)
		require.NoError(p, err)
		require.Equal(p, want.Facts(), got.Facts(), path)
		for i, e := range want.Notices {
			require.Equal(p, string(w.entry(nil, e)), string(w.entry(nil, got.Notices[i])), path)
			require.Equal(p, e.Edition, got.Notices[i].Edition, path)
			require.Equal(p, e.Customer.Ahead, got.Notices[i].Customer.Ahead, path)
			require.Len(p, got.Notices[i].Customer.Counted, len(e.Customer.Counted), path)
			require.Len(p, got.Notices[i].Story.Later, len(e.Story.Later), path)
		}
		require.Equal(p, want.Suspended, got.Suspended, path)
		require.Equal(p, w.tell(want).ForCustomer, w.tell(got).ForCustomer, path)

		last := want.Last()
		if mailLongInDoubt := last.ByEmail() && last.State == notice.Unconfirmed && w.now.Sub(last.LastPost) > report.Day; !w.told(id) && !mailLongInDoubt && last.Reason != notice.Replaced {
			untold++
			if counted := want.Outcome(); counted.Erased() {
				customers[id] = true
			} else {
				customers[counted.To] = true
			}
		}
	}
	if w.daily {
		const limit = 100
		left, err := installation.Of(p.ledger).Allow(p.Context(), installation.AllowanceRequest{Process: "only", Brand: lifecycle.Default, Limit: limit, Most: limit})
		require.NoError(p, err)
		require.Equal(p, w.sentToday(), limit-left, "messages in the last day, after:\n%s", path)
	}
	const ever = `'-infinity'::timestamptz`
	var counted, twice int
	require.NoError(p, p.ledger.Pool().QueryRow(p.Context(), `SELECT (SELECT coalesce(sum(count), 0) FROM (`+readback.UntoldOpen+`) groups)
		+ (SELECT count(*) FROM (`+readback.UntoldClosed(ever)+`) closed), (`+readback.UntoldTwice(ever)+`)`).Scan(&counted, &twice))
	require.Equal(p, untold, counted, "untold notices, after:\n%s", path)
	p.untold = counted - twice
	require.Equal(p, len(customers), p.untold, "untold customers, after:\n%s", path)
}

// clocked returns a database whose now() is the table lab.clock.
func clocked(t *testing.T) *pgxpool.Pool {
	url := pgtest.Migrated(t)
	pgtest.Exec(t, url, `CREATE TABLE lab.clock (at timestamptz PRIMARY KEY); INSERT INTO lab.clock VALUES (now());
		CREATE FUNCTION lab.now() RETURNS timestamptz LANGUAGE sql STABLE AS 'SELECT at FROM lab.clock';
		ALTER TABLE sendonce.notice ALTER created_at SET DEFAULT lab.now();
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = lab, pg_catalog', current_database()); END $$`)
	pgtest.SetDefault(t, url, "jit", "off")
	return pgtest.Pool(t, url)
}

func (p *postgres) take(w *world, next step) *world {
	p.path = append(p.path, next.name)
	w = w.after(next)
	w.judge()
	p.compare(w)
	return w
}

// A rollback is left out, as it needs another server. The scenarios play those.
func TestPostgresAgreesWithTheModelAtEveryStep(t *testing.T) {
	t.Parallel()
	pool := clocked(t)
	for seed := range *paths {
		random := rand.New(rand.NewPCG(seed, 0))
		p, w := mirrored(t, pool, scene{keyed: seed&1 != 0, email: seed&2 != 0, autoResends: int(seed >> 2 & 1), twins: seed%5 == 0, parcel: seed%5 == 1, limited: seed%5 == 2, daily: seed%5 == 3, shopify: seed%3 == 0 && seed%5 != 0})
		for len(p.path) < pathLength {
			// What ends a story early is taken seldom.
			steps := w.steps()
			if next := steps[random.IntN(len(steps))]; next.trouble&(wishes|processes) == 0 || random.IntN(6) == 0 {
				w = p.take(w, next)
			}
		}
	}
}

func TestWhatIsSaidOfACustomerAndWhetherTheyCount(t *testing.T) {
	t.Parallel()
	pool := clocked(t)
	sent := func(id string, reports ...string) []string {
		steps := []string{"a worker reads " + id, "a worker begins an attempt of " + id, id + " is posted and taken", "a worker records its answer for " + id}
		for _, report := range reports {
			steps = append(steps, "a callback says that the text of "+id+" "+report)
		}
		return steps
	}
	byHand := func(action string) []string {
		return []string{"an operator opens the page for a " + action + " of a", "the operator confirms the " + action + " of a"}
	}
	const failed = "The resend of your text did not arrive, because your carrier did not pass it on."
	for name, c := range map[string]struct {
		in     scene
		steps  [][]string
		facts  lifecycle.Facts
		said   string
		untold int
	}{
		"a mistyped number is erased": {
			steps: [][]string{sent("a", "arrived"), byHand(correctNumber), {number + " is forgotten"}, sent("a~2", "did not arrive")},
			facts: "delivered.-undelivered.", said: failed + " An earlier one went to another number.", untold: 1,
		},
		"the resend of a text with no report fails": {
			steps: [][]string{sent("a"), byHand(resend), sent("a~2", "did not arrive")},
			facts: "accepted.-undelivered.", said: failed + " An earlier text left us, but your carrier has not confirmed that it arrived.", untold: 1,
		},
		"and a mail follows": {
			in: scene{email: true}, steps: [][]string{sent("a"), byHand(resend), sent("a~2", "did not arrive"), sent("a~3")},
			facts: "accepted.-undelivered.-accepted.", said: "The email that replaces the text left us",
		},
		"a correction fails": {
			steps: [][]string{sent("a", "arrived"), byHand(correctText), sent("a~2", "did not arrive")},
			facts: "delivered.-undelivered.", said: failed + " An earlier text had other words, so please do not go by it.", untold: 1,
		},
		"a correction arrives, and both are erased": {
			steps: [][]string{sent("a", "arrived"), byHand(correctText), sent("a~2", "arrived"), {number + " is forgotten"}},
			facts: "delivered.-delivered.", said: "confirmed the delivery. An earlier text had other words: the later text is the right one.",
		},
		"the wrong text's report does not cancel its correction": {
			steps: [][]string{sent("a"), byHand(correctText), sent("a", "arrived")[4:]},
			facts: "delivered.-pending", said: "The resend of your text has not gone out yet.", untold: 1,
		},
		"a customer who has their text waits for a copy": {
			steps: [][]string{sent("a", "arrived"), byHand(resend)}, facts: "delivered.-pending", said: "Another copy has not gone out yet.",
		},
		"one customer waits for two parcels": {
			in: scene{twins: true}, steps: [][]string{sent("a", "did not arrive")}, facts: "undelivered.", said: "did not arrive", untold: 1,
		},
		"a STOP comes after an operator's opt-out has stopped the text": {
			steps: [][]string{{"an operator enters an opt-out", "a worker reads a", "the customer replies START", "the customer replies STOP"}},
			facts: "not_sent.opted_out", said: "because your number was opted out of our texts at the time. Reply START", untold: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, w := mirrored(t, pool, c.in)
			for _, name := range slices.Concat(c.steps...) {
				steps := w.steps()
				i := slices.IndexFunc(steps, func(s step) bool { return s.name == name })
				require.GreaterOrEqual(t, i, 0, "%q cannot happen", name)
				w = p.take(w, steps[i])
			}
			require.Equal(t, c.facts, w.chain("a").Facts())
			require.Contains(t, w.tell(w.chain("a")).ForCustomer, c.said)
			require.Equal(t, c.untold, p.untold)
		})
	}
}
