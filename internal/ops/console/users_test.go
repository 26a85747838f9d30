package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestNamedUsersHaveTheirRolesAndAreNamedInTheHistory(t *testing.T) {
	t.Parallel()
	hash, err := bcrypt.GenerateFromPassword([]byte("pässword"), bcrypt.MinCost)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "users:\n  on-call: {role: admin, password_hash: %s}\n  admin: {role: support, password_hash: %[1]s}", hash), 0o600))
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{
		"SENDONCE_CONFIG": path, "SENDONCE_ADMIN_PASSWORD": "", "SENDONCE_SUPPORT_PASSWORD": "",
	}})
	shop.Offer(servicetest.Notice(1))
	as := func(name, password string) visitor {
		return visitor{t: t, url: shop.URL, name: name, password: password}
	}
	onCall, reader := as("on-call", "pässword"), as("admin", "pässword")

	reader.get("/riverui/api/jobs").says(t, http.StatusOK)
	reader.post("/notices/shipped-1/cancel", "").says(t, http.StatusForbidden)
	onCall.get("/").says(t, http.StatusOK, "Signed in as on-call.")
	reader.get("/").says(t, http.StatusOK, "Signed in as admin, read-only.")
	onCall.post(onCall.get("/notices/shipped-1/cancel").form(t)).says(t, http.StatusOK)
	require.Equal(t, "on-call (console)", shop.Get("shipped-1").History[1].By)

	var refused page
	for i := 0; i < 100 && refused.status != http.StatusTooManyRequests; i++ {
		refused = as("on-call", "guess").get("/")
		require.Contains(t, []int{http.StatusUnauthorized, http.StatusTooManyRequests}, refused.status)
	}
	require.Equal(t, "10", refused.header.Get("Retry-After"))
	onCall.get("/").says(t, http.StatusOK)
}
