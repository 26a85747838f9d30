package readback

import (
	"context"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
)

// RequireBrand returns ledger.ErrNotFound unless a notice of one of those brands has that id.
func (rd Reader) RequireBrand(ctx context.Context, id string, brands []string) error {
	if !postgres.Storable(id) {
		return ledger.ErrNotFound
	}
	var found bool
	err := rd.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM sendonce.notice n WHERE n.id = $1 AND n.brand = ANY($2))`, id, brands).Scan(&found)
	if err == nil && !found {
		return ledger.ErrNotFound
	}
	return err
}
