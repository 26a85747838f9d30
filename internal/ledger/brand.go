package ledger

import (
	"context"

	"github.com/sendonce/sendonce/internal/postgres"
)

// RequireBrand returns ErrNotFound unless a notice of one of those brands has that id.
func (l *Ledger) RequireBrand(ctx context.Context, id string, brands []string) error {
	if !postgres.Storable(id) {
		return ErrNotFound
	}
	var found bool
	err := l.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM sendonce.notice n WHERE n.id = $1 AND n.brand = ANY($2))`, id, brands).Scan(&found)
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}
