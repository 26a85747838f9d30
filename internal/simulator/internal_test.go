package simulator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// callbackTarget only parses, so this test opens no connection.
func TestCallbackTargetIsLoopbackOnly(t *testing.T) {
	t.Parallel()
	s := New(Options{})
	defer s.Close()
	for _, address := range []string{"http://127.0.0.1:8080/a?b=c", "http://localhost/a", "http://[::1]/a"} {
		target, err := s.callbackTarget(address)
		require.NoError(t, err)
		require.Equal(t, address, target)
	}
	for _, address := range []string{"https://shop.invalid/a", "http://localhost.invalid/a", "http://192.0.2.1/a"} {
		_, err := s.callbackTarget(address)
		require.ErrorIs(t, err, ErrNotLoopback)
	}
}

func BenchmarkPostAndLookUp(b *testing.B) {
	s := New(Options{})
	defer s.Close()
	const path = "/2010-04-01/Accounts/" + AccountSID + "/Messages.json"
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		to := fmt.Sprintf("To=%%2B1500%07d", i)
		for _, r := range []*http.Request{
			httptest.NewRequestWithContext(b.Context(), http.MethodPost, path, strings.NewReader(to+"&From=Shop&Body=Shipped")),
			httptest.NewRequestWithContext(b.Context(), http.MethodGet, path+"?"+to, nil),
		} {
			r.SetBasicAuth(AccountSID, AuthToken)
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			w := httptest.NewRecorder()
			s.ServeHTTP(w, r)
			require.Less(b, w.Code, 300)
		}
	}
}
