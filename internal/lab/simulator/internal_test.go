package simulator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Sign lets the external tests check callbacks.
var Sign = sign

func TestSignMatchesTwiliosPublishedExample(t *testing.T) {
	t.Parallel()
	form := url.Values{
		"CallSid": {"CA1234567890ABCDE"}, "Digits": {"1234"},
		"Caller": {"+14158675309"}, "From": {"+14158675309"}, "To": {"+18005551212"},
	}
	require.Equal(t, "RSOYDt4T1cUTdK1PDd93/VVr8B8=", sign("12345", "https://mycompany.com/myapp.php?foo=1&bar=2", form))
}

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
