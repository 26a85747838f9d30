package ledger

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// A history is stored in three places. Its first lines and its erasure follow from the notice's content. The commonest
// lines take eight bytes each in the row that their change writes anyway. The rest are rows of sendonce.event.

// stockLines are stored by their place here, so none may move or change. Migration 032 has the same numbers.
var stockLines = []lifecycle.Event{
	1: {State: notice.Sending, Note: "Attempt 1: posting."},
	2: {State: notice.Accepted, Note: "Accepted, by the gateway's reply."},
	3: {State: notice.Accepted, Note: "Accepted, by a status callback."},
	4: {State: notice.Delivered, Note: "Delivered, by a status callback."},
	5: {State: notice.Delivered, Note: "Delivered, by a status poll."},
}

const stockLineSize = 8

// encodeHistory returns the lines of one change as stock lines if all are such, and else as JSON, which escapes whatever Postgres could not hold.
func encodeHistory(events []lifecycle.Event) (stock []byte, lines string) {
	stock = []byte{}
	for _, event := range events {
		number := slices.Index(stockLines, lifecycle.Event{State: event.State, Reason: event.Reason, Note: event.Note, By: event.By})
		if number <= 0 {
			return []byte{}, jsonLines(events)
		}
		stock = binary.BigEndian.AppendUint64(stock, uint64(event.At.UnixMilli()<<8|int64(number)))
	}
	return stock, ""
}

func jsonLines(events []lifecycle.Event) string {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	for _, event := range events {
		_ = encoder.Encode(event) // Only a year past 9999 fails.
	}
	return lines.String()
}

type eventRow struct {
	Seq        int64  `json:"seq"`
	Version    int64  `json:"version"`
	AfterStock int    `json:"after_stock"`
	Lines      string `json:"lines"`
}

// keptEvents is how many changes a history keeps at each end, so that a long outage does not grow it without bound.
const keptEvents = 50

// What a person did is never trimmed.
const trimEventsSQL = `DELETE FROM sendonce.event WHERE ctid = ANY(ARRAY(SELECT middle.ctid FROM unnest($1::bigint[]) AS long (seq), LATERAL (
	SELECT * FROM (SELECT ctid, version, lines FROM sendonce.event WHERE seq = long.seq ORDER BY version OFFSET $2) later ORDER BY version DESC OFFSET $2) middle
	WHERE middle.lines NOT LIKE '%"by":%'))`

func queueEvents(batch *pgx.Batch, won []*save) {
	var rows []eventRow
	var long []int64
	for _, call := range won {
		if e := call.entry; call.lines != "" {
			if rows = append(rows, eventRow{e.Seq, e.Version, len(call.hadStock) / stockLineSize, call.lines}); e.Attempts+e.Lookups+e.Holds > keptEvents {
				long = append(long, e.Seq)
			}
		}
	}
	queueJSON(batch, `INSERT INTO sendonce.event SELECT * FROM json_populate_recordset(NULL::sendonce.event, $1::text::json)`, rows)
	if len(long) > 0 {
		batch.Queue(trimEventsSQL, long, keptEvents)
	}
}

// HistoryColumns are what a StoredHistory scans, of an entry n.
const HistoryColumns = `n.offered_by, n.left_out, n.erased_at, n.stock_lines, (SELECT json_agg(v ORDER BY v.version) FROM sendonce.event v WHERE v.seq = n.seq)`

// StoredHistory is a notice's history as it is stored.
type StoredHistory struct {
	offeredBy, leftOut string
	erasedAt           time.Time
	stock              []byte
	rows               []eventRow
}

func (h *StoredHistory) Targets() []any {
	return []any{postgres.Text(&h.offeredBy), postgres.Text(&h.leftOut), postgres.Instant(&h.erasedAt), &h.stock, &h.rows}
}

func (h *StoredHistory) Events(e *lifecycle.Entry) ([]lifecycle.Event, error) {
	events, read := h.arrival(e), 0
	readStock := func(upTo int) {
		for ; read < min(upTo, len(h.stock)/stockLineSize); read++ {
			line := binary.BigEndian.Uint64(h.stock[read*stockLineSize:])
			event := stockLines[uint8(line)]
			event.At = time.UnixMilli(int64(line >> 8)).UTC()
			events = append(events, event)
		}
	}
	for _, row := range h.rows {
		readStock(row.AfterStock)
		for line := range strings.Lines(row.Lines) {
			var event lifecycle.Event
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				return nil, err
			}
			event.At = event.At.UTC()
			events = append(events, event)
		}
	}
	readStock(len(h.stock))
	return h.withErasure(events, e), nil
}

var leftOutNotes = map[string]string{
	"garbled_number":    "Its phone number was left out, because it is not one whole number.",
	"impossible_number": "Its phone number was left out, because no such number can exist.",
	"unclear_country":   "Its phone number was left out, because its country is not clear.",
	"garbled_address":   "Its email address was left out, because it is not one plain address.",
}

func (h *StoredHistory) arrival(e *lifecycle.Entry) (events []lifecycle.Event) {
	add := func(note, by string) {
		events = append(events, lifecycle.Event{At: e.CreatedAt.UTC().Truncate(time.Millisecond), State: notice.Pending, Note: note, By: by})
	}
	switch {
	case e.AutoResend > 0:
		add("Made as an automatic resend of "+e.ResendOf+".", "")
	case e.ResendOf != "" && e.Channel == notice.Email:
		add("Made as an email, to follow "+e.ResendOf+".", "")
	case e.ResendOf != "":
		add("Made as a resend of "+e.ResendOf+".", "")
	default:
		add("Taken from the order service.", "")
	}
	if h.offeredBy != "" {
		add("Offered over HTTP.", h.offeredBy)
	}
	if note, found := leftOutNotes[h.leftOut]; found {
		add(note, "")
	}
	return events
}

func (h *StoredHistory) withErasure(events []lifecycle.Event, e *lifecycle.Entry) []lifecycle.Event {
	if h.erasedAt.IsZero() || e.Silent() {
		return events
	}
	erasure := lifecycle.Event{At: h.erasedAt.UTC().Truncate(time.Millisecond), Note: "Its number and text were erased."}
	if e.Channel == notice.Email {
		erasure.Note = "Its address and text were erased."
	}
	// A late receipt can follow it.
	place := len(events)
	for place > 1 && events[place-1].At.After(erasure.At) {
		place--
	}
	erasure.State, erasure.Reason = events[place-1].State, events[place-1].Reason
	if place == len(events) {
		erasure.State, erasure.Reason = e.State, e.Reason
	}
	return slices.Insert(events, place, erasure)
}
