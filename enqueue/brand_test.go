package enqueue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

func TestGoAndSQLReadABrandAlike(t *testing.T) {
	tx := begin(t, migrated(t))
	doors := map[string]func(notice.Notice) enqueue.Status{
		"go": func(n notice.Notice) enqueue.Status {
			result, err := enqueue.Tx(t.Context(), tx, n)
			require.NoError(t, err)
			return result.Status
		},
		"sql": func(n notice.Notice) (status enqueue.Status) {
			require.NoError(t, tx.QueryRow(t.Context(), `SELECT status FROM sendonce.enqueue($1)`, n).Scan(&status))
			return status
		},
	}
	longest := strings.Repeat("a", 40)
	for door, offer := range doors {
		for typed, queue := range map[string]string{
			"": "send", " ": "send", "Default": "send", "Acme\u00a0": "send_acme", "a-1_b": "send_a-1_b", longest: "send_" + longest,
			longest + "a": "", "a--b": "", "-a": "", "a b": "", "a\nb": "", "caf\u00e9": "", "\u212aelvin": "",
		} {
			n := notice.Notice{ID: fmt.Sprintf("%s-%x", door, typed), To: "+12025550142", Text: "Hi", Brand: typed}
			if queue == "" {
				require.Equal(t, enqueue.Invalid, offer(n), "%s: %q", door, typed)
				continue
			}
			require.Equal(t, enqueue.Created, offer(n), "%s: %q", door, typed)
			var brand, stored string
			require.NoError(t, tx.QueryRow(t.Context(), `SELECT coalesce('_' || nullif(brand, 'default'), ''), queue
				FROM sendonce.entry n JOIN sendonce.river_job j ON j.id = n.job_id WHERE n.id = $1`, n.ID).Scan(&brand, &stored))
			require.Equal(t, queue, stored)
			require.Equal(t, queue, "send"+brand)
		}

		n := notice.Notice{ID: door, To: "+12025550142", Text: "Hi", Brand: "acme"}
		require.Equal(t, enqueue.Created, offer(n))
		for range 2 {
			for brand, want := range map[string]enqueue.Status{"ACME": enqueue.Repeated, "": enqueue.Conflict, "zenith": enqueue.Conflict} {
				n.Brand = brand
				require.Equal(t, want, offer(n), "%s: %q", door, brand)
			}
			_, err := tx.Exec(t.Context(), `UPDATE sendonce.notice SET recipient = NULL, body = NULL WHERE id = $1`, door)
			require.NoError(t, err)
		}
	}
}
