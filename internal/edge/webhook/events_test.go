package webhook

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnOutcomeNamesItsBrandAndRoute(t *testing.T) {
	t.Parallel()
	for more, want := range map[string]string{
		`, "brand": "acme", "route": "spare"`: `"brand":"acme","route":"spare","channel":"sms"}`,
		`, "brand": "acme", "route": null`:    `"brand":"acme","channel":"sms"}`,
		``:                                    `"brand":"default","channel":"sms"}`,
	} {
		var job outcome
		require.NoError(t, json.Unmarshal([]byte(`{"notice_id": "a", "state": "delivered", "at": "2026-03-01T02:00:00Z"`+more+`}`), &job))
		body, err := job.body(t.Context(), nil, time.Time{})
		require.NoError(t, err)
		require.Contains(t, string(body), want)
	}
}
