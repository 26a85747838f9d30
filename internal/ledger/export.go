package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// ExportNumbers returns the notices that ForgetNumbers would reach, with their histories, oldest first.
func (l *Ledger) ExportNumbers(ctx context.Context, numbers []string) ([]Record, error) {
	return l.export(ctx, hasRecipient, pgx.NamedArgs{"to": numbers})
}

// ExportAddress is ExportNumbers for the notices that have that email address.
func (l *Ledger) ExportAddress(ctx context.Context, address string) ([]Record, error) {
	return l.export(ctx, hasEmail, pgx.NamedArgs{"email": postgres.Clean(address)})
}

func (l *Ledger) export(ctx context.Context, customer string, args pgx.NamedArgs) ([]Record, error) {
	var records []Record
	batch := byKey()
	l.queueRecords(batch, &records, true, where(withPredecessors(customer)), args)
	err := l.send(ctx, batch)
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.Entry.Seq, b.Entry.Seq) })
	return records, err
}
