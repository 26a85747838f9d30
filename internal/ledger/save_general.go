package ledger

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Any change can be stored this way: its notice is locked if it still has its version, and its rows are then written whole.

// A row that another transaction has locked is passed over, so that it holds up no other.
const claimSQL = `SELECT c.seq, found.* FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) AS c (seq, version, twin), LATERAL (
		SELECT * FROM (SELECT stock_lines, job_canceled FROM sendonce.open WHERE seq = c.seq AND version = c.version FOR UPDATE SKIP LOCKED) o
		UNION ALL SELECT * FROM (SELECT stock_lines, false FROM sendonce.outcome WHERE seq = c.seq AND version = c.version FOR UPDATE SKIP LOCKED) o) found
	WHERE NOT EXISTS (SELECT FROM sendonce.doubt WHERE twin = c.twin OFFSET 0)`

func queueClaims(batch *pgx.Batch, calls []*save) {
	if len(calls) == 0 {
		return
	}
	newTwins := make([][]byte, len(calls))
	for i, call := range calls {
		if call.begins() {
			newTwins[i] = call.entry.Twin
		}
	}
	batch.Queue(claimSQL, column(calls, func(e *lifecycle.Entry) int64 { return e.Seq }), column(calls, func(e *lifecycle.Entry) int64 { return e.Version }), newTwins).
		Query(func(rows pgx.Rows) error {
			for rows.Next() {
				var seq int64
				var stock []byte
				var jobCanceled bool
				if err := rows.Scan(&seq, &stock, &jobCanceled); err != nil {
					return err
				}
				call := bySeq(calls, seq)
				call.won, call.hadStock, call.jobCanceled = true, stock, jobCanceled
			}
			return rows.Err()
		})
}

// The JSON of each of these types has its table's columns. What it leaves out is NULL.

type stateRow struct {
	Seq        int64         `json:"seq"`
	Version    int64         `json:"version"`
	JobID      int64         `json:"job_id"`
	Poster     int64         `json:"poster,omitempty"`
	Attempts   int           `json:"attempts"`
	Superseded bool          `json:"superseded"`
	State      notice.State  `json:"state"`
	Reason     notice.Reason `json:"reason"`
	StockLines string        `json:"stock_lines"`
	Detail     string        `json:"detail,omitempty"`
	Code       string        `json:"code,omitempty"`
	Fault      string        `json:"fault,omitempty"`
}

type openRow struct {
	stateRow
	ReadyAt     time.Time      `json:"ready_at"`
	HeldAt      time.Time      `json:"held_at,omitzero"`
	LookedUp    int64          `json:"looked_up,omitempty"`
	Holds       int            `json:"holds"`
	NewJobs     int            `json:"new_jobs"`
	JobCanceled bool           `json:"job_canceled"`
	Channel     notice.Channel `json:"channel"`
	Brand       string         `json:"brand"`
	Twin        string         `json:"twin,omitempty"`
}

type doubtRow struct {
	Seq       int64                 `json:"seq"`
	FirstPost time.Time             `json:"first_post_at"`
	LastPost  time.Time             `json:"last_post_at"`
	DueAt     time.Time             `json:"due_at,omitzero"`
	Attempt   lifecycle.AttemptID   `json:"attempt,omitempty"`
	Deadline  time.Time             `json:"deadline,omitzero"`
	Spent     int                   `json:"spent"`
	Lookups   int                   `json:"lookups"`
	KeyVoid   bool                  `json:"key_void"`
	Twin      string                `json:"twin"`
	Doubts    []lifecycle.AttemptID `json:"doubts"`
	Awaiting  lifecycle.Awaiting    `json:"awaiting,omitempty"`
}

type outcomeRow struct {
	stateRow
	ClosedAt       time.Time         `json:"closed_at"`
	FirstPost      time.Time         `json:"first_post_at,omitzero"`
	LastPost       time.Time         `json:"last_post_at,omitzero"`
	Segments       int               `json:"segments,omitempty"`
	Erased         bool              `json:"erased"`
	Unwanted       bool              `json:"unwanted"`
	StoppedInDoubt bool              `json:"stopped_in_doubt"`
	MessageID      string            `json:"message_id,omitempty"`
	Country        string            `json:"country"`
	ListedAs       notice.State      `json:"listed_as,omitempty"`
	ResentAs       string            `json:"resent_as,omitempty"`
	Absence        lifecycle.Absence `json:"absence,omitempty"`
	Currency       string            `json:"currency,omitempty"`
	Price          string            `json:"price,omitempty"`
}

// listedAs is empty for the states that a delivery leads from and to, so that it changes no index.
func listedAs(n lifecycle.Stored) notice.State {
	if n.State == notice.Delivered || n.State == notice.Accepted && n.FollowUp.Task != "" {
		return ""
	}
	return n.State
}

func (s *save) stateRow() stateRow {
	e := s.entry
	return stateRow{
		Seq: e.Seq, Version: s.version, JobID: e.JobID, Poster: posterOf(e).ID, Attempts: e.Attempts, Superseded: e.Superseded, State: e.State, Reason: e.Reason,
		StockLines: bytea(slices.Concat(s.hadStock, s.stock)), Detail: postgres.Clean(e.Detail), Code: postgres.Clean(e.Code), Fault: postgres.Clean(string(e.Fault)),
	}
}

func (s *save) openRow() openRow {
	e := s.entry
	row := openRow{s.stateRow(), e.ReadyAt, e.HeldAt, e.LookedUp, e.Holds, e.NewJobs, s.jobCanceled, e.Channel, e.Brand, ""}
	if e.State.InDoubt() {
		row.Twin = bytea(e.Twin)
	}
	return row
}

func bytea(b []byte) string { return `\x` + hex.EncodeToString(b) }

// An open row is updated and not replaced, so that a cancel in River UI which waits for it still finds it.
const (
	dropDoubtsSQL = `DELETE FROM sendonce.doubt WHERE twin = ANY($1)`
	dropOpenSQL   = `DELETE FROM sendonce.open WHERE seq = ANY($1)`
	addDoubtsSQL  = `INSERT INTO sendonce.doubt SELECT * FROM json_populate_recordset(NULL::sendonce.doubt, $1::text::json)`

	putOpenSQL = `UPDATE sendonce.open o SET version = c.version, job_id = c.job_id, ready_at = c.ready_at, held_at = c.held_at, looked_up = c.looked_up, poster = c.poster,
			attempts = c.attempts, holds = c.holds, new_jobs = c.new_jobs, superseded = c.superseded, state = c.state, reason = c.reason,
			stock_lines = c.stock_lines, twin = c.twin, detail = c.detail, code = c.code, fault = c.fault
		FROM json_populate_recordset(NULL::sendonce.open, $1::text::json) c WHERE o.seq = ANY(ARRAY[c.seq])`
	addOutcomesSQL = `INSERT INTO sendonce.outcome SELECT * FROM json_populate_recordset(NULL::sendonce.outcome, $1::text::json)`
	putOutcomesSQL = `UPDATE sendonce.outcome o SET version = c.version, poster = c.poster, segments = c.segments, superseded = c.superseded, unwanted = o.unwanted OR c.unwanted,
			state = c.state, reason = c.reason, stock_lines = c.stock_lines, message_id = c.message_id, country = c.country, listed_as = c.listed_as,
			resent_as = c.resent_as, detail = c.detail, code = c.code, fault = c.fault, absence = c.absence, currency = c.currency, price = c.price
		FROM json_populate_recordset(NULL::sendonce.outcome, $1::text::json) c WHERE o.seq = ANY(ARRAY[c.seq])`
)

// queueRows writes the state of the notices that were claimed.
func (w *writing) queueRows(batch *pgx.Batch, won []*save) {
	var endedDoubts [][]byte
	var closedSeqs []int64
	var open []openRow
	var doubts []doubtRow
	var closed, changed []outcomeRow
	for _, call := range won {
		if call.written {
			continue
		}
		e, was := call.entry, call.entry.Unsaved.Was
		first, last := e.PostTimes(w.now)
		if was.State.InDoubt() {
			endedDoubts = append(endedDoubts, was.Twin)
		}
		if e.State.InDoubt() {
			// Postgres would round these up, where the driver cuts them.
			due, deadline := e.DueAt.Truncate(time.Microsecond), e.Deadline.Truncate(time.Microsecond)
			doubts = append(doubts, doubtRow{e.Seq, first, last, due, e.Current, deadline, e.Spent, e.Lookups, e.KeyVoid, bytea(e.Twin), e.Doubts, e.Awaiting})
		}
		if !e.State.Closed() {
			open = append(open, call.openRow())
			continue
		}
		outcome := outcomeRow{
			call.stateRow(), e.ClosedAt, first, last, e.Cost.Segments, e.Erased(), e.Unwanted || call.jobCanceled, e.StoppedInDoubt,
			e.MessageID, e.Cost.Country, listedAs(e.AsStored()), e.ResentAs, e.Absence, e.Cost.Currency, e.Cost.Price,
		}
		if was.State.Closed() {
			changed = append(changed, outcome)
		} else {
			closed, closedSeqs = append(closed, outcome), append(closedSeqs, e.Seq)
		}
	}
	queueAny(batch, dropDoubtsSQL, endedDoubts)
	queueAny(batch, dropOpenSQL, closedSeqs)
	queueJSON(batch, addDoubtsSQL, doubts)
	queueJSON(batch, putOpenSQL, open)
	queueJSON(batch, addOutcomesSQL, closed)
	queueJSON(batch, putOutcomesSQL, changed)
}

// queueAny adds a statement about the values, unless there are none.
func queueAny[Value any](batch *pgx.Batch, sql string, values []Value) {
	if len(values) > 0 {
		batch.Queue(sql, values)
	}
}

// queueJSON is queueAny for rows that the statement takes as JSON.
func queueJSON[Row any](batch *pgx.Batch, sql string, rows []Row) {
	if len(rows) > 0 {
		encoded, _ := json.Marshal(rows) // Only a year past 9999 fails, and the statement then does.
		batch.Queue(sql, string(encoded))
	}
}
