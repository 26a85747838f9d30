package customer

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/optout"
)

const allUses = `(SELECT coalesce(jsonb_agg(s ORDER BY s), '[]') FROM sendonce.sender s)`

// Uses returns every sender that a brand has used.
func (s Store) Uses(ctx context.Context) (uses optout.Uses, err error) {
	err = s.pool.QueryRow(ctx, `SELECT `+allUses).Scan(&uses)
	return uses, err
}

const (
	givenUses = `WITH given AS (SELECT * FROM jsonb_populate_recordset(NULL::sendonce.sender, $1::text::jsonb)) `
	// During a rolling rename, the replica that still has the old brand must not free the new one from its opt-outs.
	addUses = givenUses + `INSERT INTO sendonce.sender AS s (brand, route, gateway, account, "from", service)
		SELECT brand, route, gateway, account, "from", service FROM given ON CONFLICT ON CONSTRAINT sender_pkey
		DO UPDATE SET retired = false, orphaned = s.orphaned AND EXISTS (SELECT FROM ` + installation.LiveReplicas + ` r WHERE r.working AND NOT r.brands ? s.brand)`
	// A lost brand's rows keep saying which senders it had last.
	retireUses = givenUses + `UPDATE sendonce.sender s SET orphaned = s.brand NOT IN (SELECT brand FROM given),
			retired = s.retired OR s.brand IN (SELECT brand FROM given)
		WHERE (brand, route, gateway, account, "from", service) NOT IN (SELECT brand, route, gateway, account, "from", service FROM given)`
	// A new brand keeps the opt-outs of those that it may have been renamed from, even if an old name is put back later.
	inherit = `UPDATE sendonce.sender s SET inherits = inherits || (
			SELECT jsonb_object_agg(lost, (SELECT coalesce(max(seq), 0) FROM sendonce.opt_out_word)) FROM unnest($2::text[]) lost WHERE s.brand = ANY($1) OR s.inherits ? lost)
		WHERE cardinality($2::text[]) > 0 AND (brand = ANY($1) OR inherits ?| $2)`
)

// Remember records the senders that a replica's settings give each brand, before it posts through them. For a replica that
// works jobs, it also retires every other use, and gives these senders to the opt-outs that were stored with none.
// It writes nothing if all that is so already.
func (s Store) Remember(ctx context.Context, current optout.Uses, working bool) error {
	var known optout.Uses
	var unbound bool
	err := s.pool.QueryRow(ctx, `SELECT `+allUses+`,
		EXISTS (SELECT FROM sendonce.opt_out_word WHERE unbound) OR EXISTS (SELECT FROM sendonce.reply WHERE unread)`).Scan(&known, &unbound)
	added := slices.ContainsFunc(current, func(u optout.Use) bool { return !known.Has(u) })
	ended := slices.ContainsFunc(known, func(u optout.Use) bool { return u.Current() && !current.Has(u) })
	if err != nil || !added && (!working || !ended && !unbound) {
		return err
	}
	encoded, err := json.Marshal(current)
	if err != nil {
		return err
	}
	if _, err = s.change(ctx, "", func(c *change) error {
		fresh, lost := c.uses.Succession(current)
		batch := &pgx.Batch{}
		batch.Queue(addUses, string(encoded))
		batch.Queue(inherit, fresh, lost)
		if working {
			batch.Queue(retireUses, string(encoded))
		}
		return c.SendBatch(ctx, batch).Close()
	}); err != nil || !working || !unbound {
		return err
	}
	return s.bindStored(ctx)
}
