package signin

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
)

func TestASessionLastsUntilItsTimeItsEntryOrItsSecretEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replica := func(secret string, admins ...string) *SignOn {
			s, err := NewSignOn(config.SignOn{Issuer: "http://127.0.0.1:1", ClientID: "a", ClientSecret: secret, Admin: admins}, "https://sms.example.com")
			require.NoError(t, err)
			return s
		}
		first, answer := replica("b", "group:ops"), httptest.NewRecorder()
		first.sessions.set(answer, session{Name: "ana", Member: "group:ops"})
		cookie := answer.Result().Cookies()[0]
		require.True(t, cookie.Secure && cookie.HttpOnly && strings.HasPrefix(cookie.Name, "__Host-"))
		admits := func(s *SignOn, value string) bool {
			request := httptest.NewRequest(http.MethodGet, "/", nil)
			request.AddCookie(&http.Cookie{Name: cookie.Name, Value: value})
			_, ok := s.Session(request)
			return ok
		}

		time.Sleep(sessionAge - time.Second)
		require.True(t, admits(replica("b", "group:ops"), cookie.Value))
		require.False(t, admits(replica("b", "group:others"), cookie.Value))
		require.False(t, admits(replica("new", "group:ops"), cookie.Value))
		payload, _, _ := strings.Cut(cookie.Value, ".")
		for _, damaged := range []string{"", payload, payload + ".", first.flows.sign(payload)} {
			require.False(t, admits(first, damaged))
		}
		time.Sleep(time.Second)
		require.False(t, admits(first, cookie.Value))
	})
}
