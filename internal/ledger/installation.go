package ledger

import "context"

// Installation tells this ledger from others: the database's name, and the microsecond at which its schema
// was made. Every replica reads the same, by whatever address it connects, and so does a restored backup.
func (l *Ledger) Installation(ctx context.Context) (name string, err error) {
	err = l.pool.QueryRow(ctx, `SELECT concat(current_database(), ' ',
		(SELECT extract(epoch FROM since) FROM sendonce.heartbeat WHERE name = 'reconciler'))`).Scan(&name)
	return name, err
}
