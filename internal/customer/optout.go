package customer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
)

// History returns all that was said about an E.164 number.
func (s Store) History(ctx context.Context, number string) (history optout.History, err error) {
	err = s.pool.QueryRow(ctx, `SELECT `+ledger.WordsOf(`$1::text`)+`, `+allUses, number).Scan(&history.Words, &history.Uses)
	return history, err
}

// OptOuts returns an E.164 number's opt-outs, at most one for each brand, by brand. With no brands it looks at all.
func (s Store) OptOuts(ctx context.Context, number string, brands ...string) ([]optout.OptOut, error) {
	history, err := s.History(ctx, number)
	if err == nil && len(brands) == 0 {
		brands, err = s.Brands(ctx, history)
	}
	return history.OptOuts(number, brands), err
}

// Brands returns the service's brands, and any other that the history has an opt-out of.
func (s Store) Brands(ctx context.Context, history optout.History) ([]string, error) {
	published, err := installation.Of(s.ledger).Brands(ctx)
	var names []string
	for _, brand := range published {
		names = append(names, brand.Name)
	}
	return history.Brands(names), err
}

// OptedOutAmong returns those of the E.164 numbers that some brand may not text, in order.
func (s Store) OptedOutAmong(ctx context.Context, numbers []string) (found []string, err error) {
	rows, _ := s.pool.Query(ctx, `SELECT number FROM unnest($1::text[]) AS number WHERE `+ledger.WordsOf(`number`)+` IS NOT NULL ORDER BY number`, numbers)
	spoken, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	for _, number := range spoken {
		optOuts, err := s.OptOuts(ctx, number)
		if err != nil {
			return nil, err
		}
		if len(optOuts) > 0 {
			found = append(found, number)
		}
	}
	return found, nil
}

// historiesSQL selects each history, and how many phones have it. Most have one stop and nothing else. Such stops are
// judged alike if they have the same brands and senders, and the same brands inherit them.
const historiesSQL = `WITH several AS (SELECT digest FROM sendonce.opt_out_word GROUP BY digest HAVING count(*) > 1)
	SELECT json_agg(w ORDER BY seq), 1 FROM sendonce.opt_out_word w JOIN several USING (digest) GROUP BY digest
	UNION ALL
	SELECT json_build_array(json_build_object('stops', true, 'seq', min(seq), 'brands', brands, 'senders', senders)), count(*)
	FROM sendonce.opt_out_word w WHERE stops AND NOT EXISTS (SELECT FROM several WHERE digest = w.digest)
	GROUP BY brands, senders, width_bucket(seq - 1, $1::bigint[])`

// OptOutCounts returns how many numbers each brand may not text. It reads every opt-out.
func (s Store) OptOutCounts(ctx context.Context) (map[string]int64, error) {
	var history optout.History
	var err error
	if history.Uses, err = s.Uses(ctx); err != nil {
		return nil, err
	}
	brands, err := s.Brands(ctx, history)
	if err != nil {
		return nil, err
	}
	inheritedUpTo := []int64{0}
	for _, use := range history.Uses {
		inheritedUpTo = slices.AppendSeq(inheritedUpTo, maps.Values(use.Inherits))
	}
	slices.Sort(inheritedUpTo)
	counts := map[string]int64{}
	var phones int64
	rows, _ := s.pool.Query(ctx, historiesSQL, inheritedUpTo)
	_, err = pgx.ForEachRow(rows, []any{&history.Words, &phones}, func() error {
		for _, brand := range brands {
			if len(history.Stops(brand)) > 0 {
				counts[brand] += phones
			}
		}
		history.Words = nil
		return nil
	})
	return counts, err
}

// histories returns one for each of the numbers, in their order.
func (c *change) histories(ctx context.Context, numbers ...string) ([]optout.History, error) {
	rows, _ := c.Query(ctx, `SELECT `+ledger.WordsOf(`number`)+` FROM unnest($1::text[]) WITH ORDINALITY AS given (number, place) ORDER BY place`, numbers)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (optout.History, error) {
		history := optout.History{Uses: c.uses}
		err := row.Scan(&history.Words)
		return history, err
	})
}

// stop returns a stop that is said now. Said is compared with the times of STARTs in the gateway's log,
// so it errs on the late side: it is the later of Postgres's clock and this process's.
func (c *change) stop(word optout.Word) optout.Word {
	word.Stops, word.At, word.Said, word.Since = true, c.stamp.At, c.stamp.Said, c.stamp.Since
	if own := time.Now(); own.After(word.Said) {
		word.Said = own
	}
	return word
}

// NewOptOut is an opt-out to add. Number is in E.164, and a zero Since is now.
type NewOptOut struct {
	Number string
	// Brands is empty for every brand, also those that are yet to be set up.
	Brands []string
	Since  time.Time
	// Slack is how much later than Since it may have been said, as with a date that has no time. A START within it lifts nothing.
	Slack time.Duration
}

// OptOutsAdded says what became of opt-outs that were given to the store.
type OptOutsAdded struct {
	Added int `json:"added"`
	// Already counts those that stood before.
	Already int `json:"already"`
	// Outdated counts those that a START or an operator had lifted since their date.
	Outdated int `json:"outdated"`
	// Stopped counts the pending notices that were closed.
	Stopped int `json:"stopped"`
}

// Add adds another part's counts.
func (a *OptOutsAdded) Add(part OptOutsAdded) {
	*a = OptOutsAdded{a.Added + part.Added, a.Already + part.Already, a.Outdated + part.Outdated, a.Stopped + part.Stopped}
}

// AddOptOut stops those brands, or with none every brand, from texting an E.164 number, and closes the notices that wait.
func (s Store) AddOptOut(ctx context.Context, number, by string, brands ...string) (OptOutsAdded, error) {
	return s.add(ctx, []NewOptOut{{Number: number, Brands: brands}}, optout.ByOperator, by)
}

// ImportOptOuts is AddOptOut for a part of a list from another system. It commits once.
func (s Store) ImportOptOuts(ctx context.Context, list []NewOptOut, by string) (OptOutsAdded, error) {
	return s.add(ctx, list, optout.ByImport, by)
}

// oldestDate keeps a mistyped year within the times that Postgres and Go write alike.
var oldestDate = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

func (s Store) add(ctx context.Context, list []NewOptOut, source optout.Source, by string) (done OptOutsAdded, err error) {
	known, err := s.Brands(ctx, optout.History{})
	if err != nil {
		return done, err
	}
	numbers := make([]string, len(list))
	for i, one := range list {
		numbers[i] = one.Number
	}
	done.Stopped, err = s.change(ctx, by, func(c *change) error {
		histories, err := c.histories(ctx, numbers...)
		if err != nil {
			return err
		}
		var words []optout.PhoneWord
		earlier := map[string][]optout.Word{}
		for i, one := range list {
			word, key, history := c.stop(optout.Word{Source: source, Author: postgres.Clean(by), Brands: one.Brands}), phone.Key(one.Number), histories[i]
			if since := slices.MaxFunc([]time.Time{one.Since, oldestDate}, time.Time.Compare); !one.Since.IsZero() && since.Before(word.At) {
				word.Since, word.Said = since, slices.MinFunc([]time.Time{since.Add(one.Slack), word.Said}, time.Time.Compare)
			}
			history.Words = append(history.Words, earlier[key]...)
			verdict := history.Weigh(&word, known)
			switch verdict {
			case optout.New:
				done.Added++
			case optout.Outdated:
				done.Outdated++
			case optout.Backing, optout.Repeat:
				done.Already++
			}
			// A list that is imported every night must not grow the table.
			if verdict == optout.New || verdict == optout.Backing || source == optout.ByOperator {
				words, earlier[key] = append(words, optout.PhoneWord{Number: one.Number, Word: word}), append(earlier[key], word)
			}
		}
		batch := &pgx.Batch{}
		ledger.QueueWords(batch, words...)
		c.stopped = numbers
		if err = c.SendBatch(ctx, batch).Close(); err == nil && source == optout.ByImport {
			c.stopped, err = c.mayHaveOpenText(ctx, numbers)
		}
		return err
	})
	return done, err
}

// ErrNewerStop refuses a lift that was confirmed before the last stop came.
const ErrNewerStop = lifecycle.Refusal("the opt-out has changed since you confirmed; look at it again")

// Lift is an operator's end of an opt-out.
type Lift struct {
	// Number is in E.164.
	Number, By string
	// Brands is empty to lift what holds for all, and the brand default's.
	Brands []string
	// Confirmed is the history's LastStop as the operator saw it, or zero.
	Confirmed int64
}

// LiftOptOut returns the brands that may now text the number, and could not before.
// A gateway that had a STOP goes on refusing until the customer sends it START.
func (s Store) LiftOptOut(ctx context.Context, lift Lift) (freed []string, err error) {
	known, err := s.Brands(ctx, optout.History{})
	if err != nil {
		return nil, err
	}
	_, err = s.change(ctx, lift.By, func(c *change) error {
		histories, err := c.histories(ctx, lift.Number)
		if err != nil {
			return err
		}
		before, word := histories[0], c.uses.Lift(lift.Brands)
		if lift.Confirmed != 0 && lift.Confirmed != before.LastStop() {
			return ErrNewerStop
		}
		word.Author, word.At, word.Said, word.Since = postgres.Clean(lift.By), c.stamp.At, c.stamp.Said, c.stamp.Since
		after := before.With(&word)
		if !after.Changed(word, slices.Concat(known, lift.Brands)) {
			return nil
		}
		freed = slices.DeleteFunc(before.Brands(slices.Concat(known, lift.Brands)), func(brand string) bool {
			return len(before.Stops(brand)) == 0 || len(after.Stops(brand)) > 0
		})
		batch := &pgx.Batch{}
		ledger.QueueWords(batch, optout.PhoneWord{Number: lift.Number, Word: word})
		return c.SendBatch(ctx, batch).Close()
	})
	return freed, err
}
