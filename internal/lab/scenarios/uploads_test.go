package scenarios_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/shopify"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestStalledUploadsAreCutOffAndHonestCallersServed(t *testing.T) {
	const secret, stalled, roomFor = "shopify-secret", 100, 24
	s := start(t, options{Env: patient(env{"SHOPIFY_WEBHOOK_SECRET": secret})})
	filler := strings.Repeat(" ", 1<<20)

	ended := make(chan struct{}, stalled)
	for n := range stalled {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		path := []string{"/shopify/default", "/twilio/status", "/twilio/inbound"}[n%3]
		// This fails if the upload has been cut off already.
		_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: shop\r\nContent-Length: %d\r\n\r\n%s", path, len(filler), filler[1:])
		// The server's own timeout, of a minute, must not be what ends them.
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(50*time.Second)))
		go func() {
			if _, err := conn.Read(make([]byte, 1)); !os.IsTimeout(err) {
				ended <- struct{}{}
			}
		}()
	}
	for range stalled - roomFor {
		select {
		case <-ended:
		case <-time.After(servicetest.Patience):
			require.FailNow(t, "more uploads are held than there is room for")
		}
	}

	s.Offer(first)
	s.Await(first.ID, notice.Delivered)
	require.Zero(t, s.Status().Callbacks.Failures)

	large := `{"id": 1, "order_id": 2, "name": "#1001.1", "status": "success"` + strings.Repeat(filler, 3) + `}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(large))
	request, err := http.NewRequest(http.MethodPost, s.URL+"/shopify/default", strings.NewReader(large))
	require.NoError(t, err)
	request.Header.Set(shopify.SignatureHeader, base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(answer))
}
