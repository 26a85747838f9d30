// Package home notices when the ledger's database may have forgotten commits, or is a copy.
//
// Another run of the server opens a gap, which the reconciler closes by reading the gateways' logs. A ledger that
// has moved does nothing outward until a person says whether it is the real one.
package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Store is the ledger's memory of where it lives.
type Store struct {
	ledger *ledger.Ledger
	pool   *pgxpool.Pool
}

// Of returns the home of that ledger.
func Of(store *ledger.Ledger) Store { return Store{store, store.Pool()} }

// Moved says why a ledger counts as moved.
type Moved string

// The signs of a move.
const (
	ToAnotherHome    Moved = "home"
	ToAnotherAddress Moved = "address"
	Outrun           Moved = "strays"
	WithoutLog       Moved = "no_log"
)

// Words says what was seen, for people.
func (m Moved) Words() string {
	return map[Moved]string{
		ToAnotherHome:    "it is in another database than the one that wrote it",
		ToAnotherAddress: "its server has restarted, and is reached by a new address",
		Outrun:           "the gateway's log has texts of ours from well after its last sign of life",
		WithoutLog:       "its server has a new timeline, and the gateway keeps no log to catch up from",
	}[m]
}

// Standing is how the ledger stands.
type Standing struct {
	// Halt is empty while all is well, and else notice.WaitCatchingUp or notice.WaitMoved.
	Halt  notice.Reason `json:"halt,omitempty"`
	Moved Moved         `json:"moved,omitempty"`
	// Mark is the last sign of life: nothing before it was forgotten.
	Mark time.Time `json:"mark"`
	// CaughtUp names the brands that go on while others still catch up.
	CaughtUp []string `json:"caught_up,omitempty"`
	// Place tells this database from any copy of it, except a copy of its disk.
	Place string `json:"-"`
	// Era is that of the notices that are read while it stands so.
	Era string `json:"-"`

	unnoticed bool
	refused   []string
}

// Quiet reports whether the outbox and the webhooks must wait.
func (s Standing) Quiet() bool { return s.Halt != "" && len(s.CaughtUp) == 0 }

// Holds reports whether the brand's notices must wait.
func (s Standing) Holds(brand string) bool {
	return s.Halt != "" && !slices.Contains(s.CaughtUp, brand)
}

// Refuses reports whether the outlet is one that the ledger's original used.
func (s Standing) Refuses(outlet string) bool { return slices.Contains(s.refused, digest(outlet)) }

// Process is how one replica is set up. An empty value counts for nothing.
type Process struct {
	// Addresses are those by which the ledger is reached: the database's, and the public URL.
	Addresses []string
	// Outlets are the outbox's address and the webhook URL.
	Outlets []string
}

// AddressOf names a database by all its hosts, so that a failover among them changes nothing.
func AddressOf(config *pgx.ConnConfig) string {
	hosts := []string{net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))}
	for _, other := range config.Fallbacks {
		hosts = append(hosts, net.JoinHostPort(other.Host, strconv.Itoa(int(other.Port))))
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), ",") + "/" + config.Database
}

// digest keeps the secrets that a URL may hold out of the database.
func digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:16])
}

func digests(values []string) []string {
	all := []string{}
	for _, value := range values {
		if value != "" {
			all = append(all, digest(value))
		}
	}
	return all
}

const standingSQL = `SELECT s.halt, s.moved, s.mark, s.caught_up, concat(sendonce.system_id(), ' ', sendonce.place()), s.era, s.unnoticed, h.refused FROM sendonce.standing s, sendonce.home h`

func scanStanding(row pgx.Row) (s Standing, err error) {
	err = row.Scan(&s.Halt, (*zeronull.Text)(&s.Moved), &s.Mark, &s.CaughtUp, &s.Place, &s.Era, &s.unnoticed, &s.refused)
	return s, err
}

// Standing reads how the ledger stands, and changes nothing. It does not notice a new address: only Check is given the replica's addresses.
func (h Store) Standing(ctx context.Context) (Standing, error) {
	return scanStanding(h.pool.QueryRow(ctx, standingSQL))
}

const aliveSQL = `UPDATE sendonce.home SET system_id = DEFAULT, place = DEFAULT, run = DEFAULT, timeline = DEFAULT, alive_at = now(), addresses = ARRAY(SELECT DISTINCT unnest(addresses || $1)),
		outlets = ARRAY(SELECT unnest(outlets || $2) EXCEPT SELECT unnest(refused))
	WHERE run <> sendonce.run() IS NOT TRUE AND NOT EXISTS (SELECT FROM sendonce.gap WHERE ended_at IS NULL)
		AND (run IS NULL OR abs(extract(epoch FROM now() - alive_at)) > 5 OR NOT addresses @> $1 OR NOT outlets || refused @> $2)`

// Check is what a replica does every second. It gives a sign of life or, in another run, opens a gap.
func (h Store) Check(ctx context.Context, process Process) (Standing, error) {
	standing, err := h.Standing(ctx)
	if err != nil {
		return standing, err
	}
	if standing.unnoticed {
		return h.change(ctx, func(tx pgx.Tx, locked Standing) error { return openGap(ctx, tx, locked, process) })
	}
	if standing.Halt == "" {
		_, err = h.pool.Exec(ctx, aliveSQL, digests(process.Addresses), digests(process.Outlets))
	}
	return standing, err
}

// change runs the function in a transaction that holds the lock on sendonce.home, and starts a new era.
func (h Store) change(ctx context.Context, change func(tx pgx.Tx, locked Standing) error) (after Standing, err error) {
	err = pgx.BeginTxFunc(ctx, h.pool, pgx.TxOptions{BeginQuery: beginSQL}, func(tx pgx.Tx) error {
		locked, err := scanStanding(tx.QueryRow(ctx, standingSQL))
		if err != nil {
			return err
		}
		if err := change(tx, locked); err != nil {
			return err
		}
		after, err = scanStanding(tx.QueryRow(ctx, standingSQL))
		return err
	})
	return after, err
}

const beginSQL = `BEGIN ISOLATION LEVEL READ COMMITTED;` + postgres.Durable + `; SET LOCAL idle_in_transaction_session_timeout = '10s'; UPDATE sendonce.home SET turn = turn + 1`

// A further run of the server restarts the catch-up from the same mark. A catch-up that a person began stays theirs until the ledger moves again.
const (
	restartGapSQL = `WITH read_again AS (DELETE FROM sendonce.gap_reading)
		INSERT INTO sendonce.gap AS g (mark, moved, forgot, begun_by) VALUES ($1, nullif($2, ''), nullif($3, ''), nullif($4, ''))
		ON CONFLICT ((true)) WHERE ended_at IS NULL DO UPDATE SET mark = excluded.mark, moved = excluded.moved, forgot = coalesce(g.forgot, excluded.forgot),
			begun_by = CASE WHEN excluded.moved IS NULL THEN coalesce(excluded.begun_by, g.begun_by) END, begun_at = now(), until = NULL, caught_up = '{}',
			noticed_at = CASE WHEN cardinality(g.caught_up) > 0 THEN now() ELSE g.noticed_at END`
	settleSQL = `UPDATE sendonce.home SET system_id = DEFAULT, place = DEFAULT, run = DEFAULT, timeline = DEFAULT`
)

func openGap(ctx context.Context, tx pgx.Tx, standing Standing, process Process) error {
	if !standing.unnoticed {
		return nil // Another replica came first.
	}
	var newAddress, newTimeline bool
	if err := tx.QueryRow(ctx, `SELECT addresses <> '{}' AND NOT addresses @> $1, timeline <> sendonce.timeline() IS TRUE FROM sendonce.home`,
		digests(process.Addresses)).Scan(&newAddress, &newTimeline); err != nil {
		return err
	}
	moved, forgot := standing.Moved, Sign("")
	if moved == "" && newAddress {
		moved = ToAnotherAddress
	}
	if moved != "" {
		forgot = ByMove
	} else if newTimeline {
		forgot = ByTimeline
	}
	batch := &pgx.Batch{}
	batch.Queue(restartGapSQL, standing.Mark, moved, forgot, "")
	batch.Queue(settleSQL)
	return tx.SendBatch(ctx, batch).Close()
}
