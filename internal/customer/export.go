package customer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Export is everything that is stored about a customer. Notices, mails and replies are oldest first.
type Export struct {
	Notices       []readback.Record `json:"notices" doc:"Each with its history. They include the notices that theirs were resent from."`
	Mails         []Mail            `json:"mails" doc:"The words of those notices that go by email."`
	Replies       []Reply           `json:"replies"`
	OptOuts       []optout.OptOut   `json:"opt_outs" doc:"Those that stand now, one for each number and brand."`
	OptOutHistory []OptOutEvent     `json:"opt_out_history" doc:"Every opt-out that was entered, and every lift."`
	OutboxRows    []OutboxRow       `json:"outbox_rows" doc:"Their rows that wait in the outbox, or were refused there. Erasure leaves these to the shop."`
}

// OutboxRow is a row of the outbox. Its Problem is empty unless it was refused.
type OutboxRow struct {
	Table     string    `json:"table"`
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	Problem   string    `json:"problem"`
	// Payload is personal, and is cut just past the longest that a notice may be.
	Payload string `json:"payload"`
}

// OutboxSearch returns every row of the outbox whose payload matches.
type OutboxSearch func(ctx context.Context, match func(payload string) bool) ([]OutboxRow, error)

// Mail is an email as it was worded.
type Mail struct {
	NoticeID string `json:"notice_id"`
	Subject  string `json:"subject"`
	Body     string `json:"body"`
	HTML     string `json:"html,omitempty"`
}

// OptOutEvent is a stop or a lift.
type OptOutEvent struct {
	Phone  string        `json:"phone"`
	At     time.Time     `json:"at"`
	Stops  bool          `json:"stops" doc:"False for a START, or any other lift."`
	Source optout.Source `json:"source"`
	By     string        `json:"by,omitempty"`
	Brands []string      `json:"brands,omitempty" doc:"Left out if it named none."`
}

// Export reads what ForgetContact would erase, and the opt-outs and outbox rows that would stay. With no outbox, searchOutbox is nil.
// Given brands, it shows only theirs. It refuses an unreadable number under which nothing is stored.
func (s Store) Export(ctx context.Context, who Contact, searchOutbox OutboxSearch, brands ...string) (Export, error) {
	all := Export{Notices: []readback.Record{}, Mails: []Mail{}, OptOuts: []optout.OptOut{}, OptOutHistory: []OptOutEvent{}, OutboxRows: []OutboxRow{}}
	// The outbox is read first, so that a row which moves to the ledger meanwhile is found there.
	if searchOutbox != nil {
		rows, err := searchOutbox(ctx, func(payload string) bool {
			offered, err := notice.Decode([]byte(payload))
			if err != nil && offered.To+offered.Email == "" {
				return len(brands) == 0 && who.quotedIn(payload)
			}
			return shown(brands, cmp.Or(strings.ToLower(strings.TrimSpace(offered.Brand)), optout.DefaultBrand)) && who.receives(offered)
		})
		if err != nil {
			return Export{}, err
		}
		all.OutboxRows = append(all.OutboxRows, rows...)
	}
	records, forms, err := s.noticesOf(ctx, who)
	if err != nil {
		return Export{}, err
	}
	numbers := slices.Clone(who.forms[:min(len(who.forms), 1)])
	for _, record := range records {
		if !shown(brands, record.Brand) {
			continue
		}
		all.Notices = append(all.Notices, record)
		if mail := record.Entry.Mail; mail.Subject != "" {
			all.Mails = append(all.Mails, Mail{record.ID, mail.Subject, cmp.Or(mail.Body, record.Text), mail.HTML})
		}
		// Only a notice that is shown may lead from an address to a number.
		if who.address != "" && record.To != "" && strings.EqualFold(record.Email, who.address) &&
			!slices.ContainsFunc(numbers, func(number string) bool { return phone.Key(number) == phone.Key(record.To) }) {
			numbers = append(numbers, record.To)
		}
	}
	rows, _ := s.pool.Query(ctx, `SELECT `+replyColumns+` FROM sendonce.reply WHERE number = ANY($1) AND body IS NOT NULL ORDER BY received_at, seq`,
		append(forms, phone.Spellings(numbers...)...))
	if all.Replies, err = pgx.CollectRows(rows, scanReply); err != nil {
		return Export{}, err
	}
	all.Replies = slices.DeleteFunc(all.Replies, func(reply Reply) bool { return !shown(brands, reply.Brand) })
	for _, number := range numbers {
		if err := s.exportOptOuts(ctx, &all, number, brands); err != nil {
			return Export{}, err
		}
	}
	if len(all.Notices)+len(all.Replies)+len(all.OptOutHistory)+len(all.OutboxRows) == 0 {
		return all, who.Unreadable
	}
	return all, nil
}

func shown(brands []string, brand string) bool {
	return len(brands) == 0 || slices.Contains(brands, brand)
}

// noticesOf returns the customer's notices and, for a number, the forms in which it is stored.
func (s Store) noticesOf(ctx context.Context, who Contact) (records []readback.Record, forms []string, err error) {
	if who.address != "" {
		records, err = readback.Of(s.ledger).WithHistories(ctx, withPredecessors(readback.HasEmail), pgx.NamedArgs{"email": postgres.Clean(who.address)})
	} else if forms, _, err = s.storedForms(ctx, who.forms[0], who.forms[1:]); err == nil {
		records, err = readback.Of(s.ledger).WithHistories(ctx, withPredecessors(hasRecipient), pgx.NamedArgs{"to": forms})
	}
	return records, forms, err
}

func (s Store) exportOptOuts(ctx context.Context, into *Export, number string, brands []string) error {
	standing, err := s.OptOuts(ctx, number, brands...)
	if err != nil {
		return err
	}
	into.OptOuts = append(into.OptOuts, standing...)
	history, err := s.History(ctx, number)
	for _, word := range history.Words {
		event := OptOutEvent{Phone: number, At: word.Since.UTC(), Stops: word.Stops, Source: word.Source, By: word.Author}
		forAll := word.General || word.Stops && len(word.Brands) == 0
		if !forAll {
			event.Brands = slices.DeleteFunc(slices.Clone(word.Brands), func(brand string) bool { return !shown(brands, brand) })
		}
		if forAll || len(brands) == 0 || len(event.Brands) > 0 {
			into.OptOutHistory = append(into.OptOutHistory, event)
		}
	}
	return err
}
