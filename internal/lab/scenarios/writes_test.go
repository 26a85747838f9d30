package scenarios_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

// awaitPage polls, because a database that takes no writes announces nothing.
func (s *shop) awaitPage(path string, status int, words string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		response, err := http.Get(s.URL + path)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return err == nil && response.StatusCode == status && strings.Contains(string(body), words)
	}, servicetest.Patience, 100*time.Millisecond, "%s says %q", path, words)
}

func TestADatabaseThatTakesNoWritesIsNotReady(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ code, tables, words string }{
		// On a full disk, only the writes that need a new page fail.
		"a full disk":     {"disk_full", "{notice}", "its disk is full"},
		"any other cause": {"program_limit_exceeded", "{notice, replica}", "they fail or hang"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{ExpectErrors: true})
			s.awaitPage("/readyz", http.StatusOK, "ready")
			s.Exec(`CREATE FUNCTION public.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE ` + c.code + `; END $$;
				DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '` + c.tables + `'::text[] LOOP
					EXECUTE format('CREATE TRIGGER refuse BEFORE INSERT ON sendonce.%I EXECUTE FUNCTION public.refuse()', name);
				END LOOP; END $$`)
			offer := `{"id": "` + first.ID + `", "to": "` + first.To + `", "text": "It is on its way."}`
			require.Equal(t, http.StatusServiceUnavailable, s.postNotice(offer))
			s.awaitPage("/readyz", http.StatusServiceUnavailable, c.words)
			s.awaitPage("/metrics", http.StatusOK, "\nsendonce_database_writable 0\n")

			s.Exec(`DROP FUNCTION public.refuse CASCADE`)
			s.awaitPage("/readyz", http.StatusOK, "ready")
			require.Equal(t, http.StatusCreated, s.postNotice(offer))
			s.requireOnlyText(first, "It is on its way.")
		})
	}
}
